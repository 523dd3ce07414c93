#include <sys/stat.h>

#include <CLI/CLI.hpp>
#include <csignal>

#include "cli/commands.h"
#include "core/log.h"

namespace laisee::cli {
namespace {

constexpr std::string_view kGettingStarted = R"(To try it: `laisee demo`, then open http://127.0.0.1:8080/demo/.
To use it: `laisee serve` makes ./laisee-data, shows the admin key once, and prints a link that sets up
the console. The API is described at /openapi.json.

The options go with every subcommand. In the TOML file each is named as its flag is, with _ for -.
A KEY has 32 characters or more: give it as a variable or in the file, as others can see a command line.
The exit status is 0 for success, 1 for a failed audit, and higher for an error.)";

void add_settings(CLI::App& app, std::map<std::string, std::string>& flags) {
  for (const SettingInfo& info : known_settings()) {
    const auto keep = [&flags, key = std::string(info.key)](const CLI::results_t& values) {
      flags[key] = values.front();
      return true;
    };
    CLI::Option* option = app.add_option(info.flag(), keep, fmt::format("{} [{}]", info.help, info.variable()))
                              ->type_name(std::string(info.value_name))
                              ->default_str(std::string(info.fallback));
    if (info.kind == SettingInfo::Kind::list) option->join(',');
    if (info.kind == SettingInfo::Kind::flag) option->expected(0)->default_str("");
  }
}

log::Level log_level(const Settings& settings) {
  constexpr std::array<std::string_view, 4> kNames{"debug", "info", "warn", "error"};
  const auto* found = std::ranges::find(kNames, settings.text("log_level"));
  if (found == kNames.end()) throw std::invalid_argument("--log-level must be debug, info, warn or error");
  return static_cast<log::Level>(found - kNames.begin());
}

int run(int argc, char** argv) {
  CLI::App app("laisee hands out an app's rewards. Start with `laisee demo` or `laisee serve`.", "laisee");
  app.set_version_flag("--version", "laisee " LAISEE_VERSION);
  app.require_subcommand(0, 1)->fallthrough();
  app.footer("The options of `laisee --help` go with every subcommand.");
  std::string config_file;
  app.add_option("--config", config_file, "A TOML file of settings, which variables and flags overrule")
      ->type_name("FILE")
      ->envname("LAISEE_CONFIG");
  std::map<std::string, std::string> flags;
  add_settings(app, flags);

  app.add_subcommand("serve", "Migrate the database and serve");
  const CLI::App* showing =
      app.add_subcommand("demo", "Serve sample data and a simulated live room, from a throwaway folder");
  std::string operator_name;
  CLI::App* resetting =
      app.add_subcommand("reset-password", "Print a new password for an operator. With SQLite, stop the server first");
  resetting->add_option("NAME", operator_name, "The operator")->required();
  const CLI::App* auditing = app.add_subcommand("audit", "Prove the books, also while a server runs");

  TokenOptions token;
  CLI::App* issuing = app.add_subcommand("token", "Print a player's token, for trying things out");
  issuing->add_option("--user", token.user, "The player's id")->required()->check([](const std::string& text) {
    return parse_integer(text) > 0 && !text.starts_with('0') ? "" : "must be a positive 64-bit whole number";
  });
  issuing->add_option("--app", token.app, "The app, if not the default one");
  issuing->add_option("--ttl-seconds", token.ttl_seconds, "How long it lasts")
      ->check(CLI::Range(1, 31'536'000))
      ->capture_default_str();

  std::string backup_folder;
  CLI::App* backing_up = app.add_subcommand("backup", "Copy a live SQLite data folder, key included");
  backing_up->add_option("DEST", backup_folder, "A new folder")->required();

  std::string to_folder;
  std::string to_url;
  CLI::App* copying = app.add_subcommand("copy", "Move a stopped installation to an empty database, and audit it");
  CLI::App* target = copying->add_option_group("destination")->require_option(1);
  target->add_option("--to-database", to_url, "A postgres:// or mysql:// URL");
  target->add_option("--to-data", to_folder, "A data folder, for SQLite");

  const CLI::App* restoring =
      app.add_subcommand("restored", "After restoring a database by its own tools: allow for what it has lost");
  const CLI::App* describing = app.add_subcommand("openapi", "Print the OpenAPI document");

  app.footer(std::string(kGettingStarted));
  CLI11_PARSE(app, argc, argv);
  if (app.get_subcommands().empty()) {
    fmt::print(stderr, "{}", app.help());
    return 2;
  }
  const Settings settings(flags, config_file);
  log::set_level(log_level(settings));
  if (auditing->parsed()) return audit(location_of(settings));
  if (issuing->parsed()) return print_token(settings, token);
  if (backing_up->parsed()) return backup(location_of(settings), backup_folder);
  if (copying->parsed()) return copy(location_of(settings), {to_folder, to_url, ""});
  if (restoring->parsed()) return mark_restored(location_of(settings));
  if (describing->parsed()) return print_openapi();
  if (resetting->parsed()) return reset_password(location_of(settings), operator_name);
  return showing->parsed() ? demo(settings) : serve(settings);
}

}  // namespace
}  // namespace laisee::cli

int main(int argc, char** argv) {
  umask(S_IRWXG | S_IRWXO);
  // A closed socket and a full file are errors to handle, not reasons to die.
  std::ignore = std::signal(SIGPIPE, SIG_IGN);
  std::ignore = std::signal(SIGXFSZ, SIG_IGN);
  try {
    return laisee::cli::run(argc, argv);
  } catch (const std::exception& error) {
    std::ignore = std::fprintf(stderr, "laisee: %s\n", error.what());
    return 2;
  }
}
