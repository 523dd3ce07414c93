#include "grants/grant_file.h"

#include <algorithm>
#include <cmath>
#include <deque>

#include "core/crypto.h"
#include "core/csv.h"
#include "core/text.h"
#include "grants/cells.h"
#include "grants/tables.h"
#include "laisee/v1/stored.pb.h"
#include "tasks/tasks.h"
#include "wallet/rewards.h"

namespace laisee::grants {
namespace {

constexpr std::size_t kRowsMax = 2'000'000;
constexpr int kRowsInRun = 250;
constexpr int kIgnoredShownMax = 100;

enum class Column { user, asset, amount, star, stage, count };
constexpr std::array<std::string_view, 5> kColumnNames{"user_id", "asset", "amount", "scope", "stage"};

std::optional<Column> column_named(const std::string& heading) {
  static const std::map<std::string, Column> known{
      {"USERID", Column::user},           {"UID", Column::user},    {"用户ID", Column::user},
      {"ASSET", Column::asset},           {"资产", Column::asset},  {"AMOUNT", Column::amount},
      {"数量", Column::amount},           {"金额", Column::amount}, {"SCOPE", Column::star},
      {"STARID", Column::star},           {"STAR", Column::star},   {"CURRENTSTAGE", Column::stage},
      {"ONBOARDINGSTAGE", Column::stage}, {"STAGE", Column::stage}, {"阶段", Column::stage}};
  std::string name = normalise(heading);
  std::erase(name, '_');
  const auto found = known.find(name);
  return found != known.end() ? std::optional{found->second} : std::nullopt;
}

struct Row {
  std::int64_t user;
  std::int64_t star;
  // The amount, or the stage.
  std::int64_t value;
  // A place in the catalogue.
  std::uint32_t asset : 31;
  std::uint32_t looks_rounded : 1;
  std::uint32_t line;
};

class FileReader {
 public:
  FileReader(const v1::UploadGrantRequest& request, const Catalogue& catalogue)
      : request_(request), catalogue_(catalogue), assets_(catalogue.assets.begin(), catalogue.assets.end()) {}

  Result<GrantFile> read() {
    const auto header =
        find_csv_header(request_.file(), [](const std::string& cell) { return column_named(cell) == Column::user; });
    if (header) LAISEE_TRY(find_columns(*header));
    bool too_long = false;
    LAISEE_TRY(read_csv(request_.file(), delimiter_, [&](std::span<const std::string> cells, std::int64_t line) {
      if (header && line > header->line) take(cells, line);
      too_long = rows_.size() + preview_.error_count() > kRowsMax;
      return !too_long;
    }));
    if (!header)
      return refuse(kInvalidArgument, "the file needs a row of headings above its rows, such as {}",
                    pays() ? "user_id,asset,amount" : "user_id,star_id,stage");
    if (too_long) return refuse(kTooLarge, "a file may have at most {} rows: split it", kRowsMax);
    if (rows_.empty() && preview_.error_count() == 0)
      return refuse(kInvalidArgument, "the file has no rows under its headings");
    drop_rounded_ids();
    add_up();
    std::ranges::sort(*preview_.mutable_errors(), {}, &v1::LineProblem::line);
    return preview_.error_count() > 0 ? GrantFile{preview_} : pack();
  }

 private:
  [[nodiscard]] bool pays() const { return request_.kind() != "users"; }

  Status find_columns(const CsvHeader& header) {
    delimiter_ = header.delimiter;
    width_ = header.cells.size();
    for (std::size_t i = 0; i < width_; ++i) {
      const auto column = column_named(header.cells[i]);
      if (!header.cells[i].empty()) headed_ = i + 1;
      if (!column && !header.cells[i].empty() && preview_.ignored_columns_size() < kIgnoredShownMax)
        preview_.add_ignored_columns(excerpt(header.cells[i]));
      if (column && std::exchange(places_[raw(*column)], i))
        return refuse(kInvalidArgument, "line {}: two columns are headed {}", header.line, kColumnNames[raw(*column)]);
    }
    for (const Column column : {Column::asset, Column::amount}) {
      const std::string_view name = kColumnNames[raw(column)];
      if (pays() && !places_[raw(column)])
        return refuse(kInvalidArgument, "line {}: no column is headed {}", header.line, name);
      if (!pays() && places_[raw(column)])
        return refuse(kInvalidArgument,
                      "line {}: a file of users pays nothing, so it has no column {}: is its kind \"rewards\"?",
                      header.line, name);
    }
    if (!pays() && !catalogue_.stages.empty() && may_be_misspelt(Column::stage))
      return refuse(kInvalidArgument,
                    "line {}: no column is headed stage: add one, or remove the columns that are not read",
                    header.line);
    return {};
  }

  [[nodiscard]] bool may_be_misspelt(Column column) const {
    return !places_[raw(column)] && !preview_.ignored_columns().empty();
  }

  void reject(std::int64_t line, std::string message) {
    preview_.set_error_count(preview_.error_count() + 1);
    note_problem(*preview_.mutable_errors(), line, std::move(message));
  }

  [[nodiscard]] const std::string& cell(std::span<const std::string> cells, Column column) const {
    static const std::string empty;
    const auto place = places_[raw(column)];
    return place && *place < cells.size() ? cells[*place] : empty;
  }

  void take(std::span<const std::string> cells, std::int64_t line) {
    Result<Row> row = read_row(cells);
    if (!row) return reject(line, std::move(row.error().message));
    row->line = static_cast<std::uint32_t>(line);
    rows_.push_back(*row);
  }

  // An unquoted 1,000 would pay 1, and push its other digits into the next column.
  [[nodiscard]] bool has_split_amount(std::span<const std::string> cells) const {
    if (!pays() || delimiter_ != ',') return false;
    const std::size_t next = *places_[raw(Column::amount)] + 1;
    const bool is_group = next < cells.size() && cells[next - 1].size() <= 3 && cells[next].size() == 3 &&
                          parse_integer(cells[next]) >= 0;
    return is_group && (cells[next].front() == '0' || cells.size() > width_);
  }

  Result<Row> read_row(std::span<const std::string> cells) {
    if (cells.size() > headed_ && !std::ranges::all_of(cells.subspan(headed_), &std::string::empty))
      return refuse(kInvalidArgument,
                    "it has more cells than there are headings: does a number have a separator in it?");
    if (has_split_amount(cells))
      return refuse(kInvalidArgument,
                    "the amount seems to have a comma in it, which starts a new cell: write it without");
    const Result<IdCell> user = read_id("user_id", cell(cells, Column::user));
    LAISEE_TRY(user);
    if (user->id == 0) return refuse(kInvalidArgument, "user_id is required, and may not be 0");
    const Result<IdCell> star = read_id(pays() ? "scope" : "star_id", cell(cells, Column::star));
    LAISEE_TRY(star);
    Row row{user->id, star->id};
    LAISEE_TRY(pays() ? read_reward(cells, row) : read_stage(cell(cells, Column::stage), row));
    row.looks_rounded = static_cast<std::uint32_t>(user->looks_rounded || star->looks_rounded);
    for (const IdCell& id : {*user, *star})
      rounded_by_chance_ += id.digits_at_risk > 0 ? std::pow(0.1, id.digits_at_risk) : 0;
    return row;
  }

  Status read_reward(std::span<const std::string> cells, Row& row) const {
    const std::string& name = cell(cells, Column::asset);
    const auto asset = std::ranges::lower_bound(assets_, name, {}, &std::pair<std::string, bool>::first);
    if (asset == assets_.end() || asset->first != name)
      return refuse(kInvalidArgument, "the asset \"{}\" is not declared; case counts", excerpt(name));
    if (!asset->second && row.star != 0)
      return refuse(kInvalidArgument, "{} is not scoped, so scope must be empty or 0", name);
    if (asset->second && may_be_misspelt(Column::star))
      return refuse(kInvalidArgument,
                    "{} is scoped, and no column is headed scope: add one, or remove the columns that are not read",
                    name);
    const Result<std::int64_t> amount = read_amount(cell(cells, Column::amount), delimiter_);
    LAISEE_TRY(amount);
    row.asset = static_cast<std::uint32_t>(asset - assets_.begin());
    row.value = *amount;
    return {};
  }

  Status read_stage(const std::string& text, Row& row) const {
    const std::string word = normalise(text);
    const Result<IdCell> stage =
        word == "COMPLETED" || word == "已完成" ? IdCell{tasks::kPastEveryStage} : read_id("stage", text);
    const bool known =
        stage && (stage->id == 0 || (stage->id == tasks::kPastEveryStage ? !catalogue_.stages.empty()
                                                                         : catalogue_.stages.contains(stage->id)));
    if (!known)
      return refuse(
          kInvalidArgument,
          "stage must be empty, an active stage's number or \"completed\", not \"{}\": define the stages first",
          excerpt(text));
    row.value = stage->id;
    return {};
  }

  // Some long ids end in zeros by chance. They are believed only in a file that has enough long ids to explain them.
  void drop_rounded_ids() {
    const auto rounded =
        static_cast<double>(std::ranges::count_if(rows_, [](const Row& row) { return row.looks_rounded != 0; }));
    if (request_.exact_ids() ||
        (rounded_by_chance_ >= 1 && rounded <= rounded_by_chance_ + 4 * std::sqrt(rounded_by_chance_) &&
         2 * rounded < static_cast<double>(rows_.size())))
      return;
    std::erase_if(rows_, [&](const Row& row) {
      if (row.looks_rounded == 0) return false;
      const std::int64_t id = looks_rounded(std::to_string(row.user)) ? row.user : row.star;
      reject(row.line, fmt::format("{0} has only zeros after 15 digits, as a spreadsheet leaves a long id: format the "
                                   "column as text and enter it again, or if it is right, write it as '{0}",
                                   id));
      return true;
    });
  }

  void add_up() {
    preview_.set_rows(std::ssize(rows_));
    if (!pays()) return;
    std::vector<wallet::Total> totals(assets_.size());
    for (const Row& row : rows_) {
      wallet::Total& total = totals[row.asset];
      if (total <= kMaxAmount && total + row.value > kMaxAmount)
        reject(row.line, fmt::format("here the file's total of {} passes {}", assets_[row.asset].first, kMaxAmount));
      total += row.value;
    }
    for (std::size_t i = 0; i < assets_.size(); ++i) {
      total_places_.push_back(preview_.totals_size());
      wallet::add_reward(*preview_.mutable_totals(), assets_[i].first, totals[i]);
    }
  }

  GrantFile pack() {
    std::ranges::sort(rows_, {},
                      [](const Row& row) { return std::tuple{row.user, pays_for(row), row.value, row.line}; });
    Transcript terms;
    terms.add(static_cast<std::int64_t>(pays())).add(request_.repeat_key());
    for (const v1::Reward& total : preview_.totals()) terms.add(total.asset());
    GrantFile file{{}, digest(terms.bytes(), 32)};
    v1::GrantRun run;
    std::vector<std::int64_t> lines;
    for (Row previous{}; !rows_.empty(); rows_.pop_front()) {
      const Row& row = rows_.front();
      if (row.user == previous.user && pays_for(row) == pays_for(previous))
        preview_.set_repeated_rows(preview_.repeated_rows() + 1);
      previous = row;
      run.add_user_ids(row.user);
      run.add_stars(row.star);
      run.add_values(row.value);
      if (pays()) run.add_assets(total_places_[row.asset]);
      lines.push_back(row.line);
      if (std::ssize(lines) < kRowsInRun && rows_.size() > 1) continue;
      // The lines are no part of the digest, so the order of the rows is not.
      file.digest = digest(api::pack(run), 32, file.digest);
      run.mutable_lines()->Assign(lines.begin(), lines.end());
      file.runs.push_back(api::pack(run));
      run.Clear();
      lines.clear();
    }
    file.preview = preview_;
    return file;
  }

  static std::pair<std::uint32_t, std::int64_t> pays_for(const Row& row) {
    return {std::uint32_t{row.asset}, row.star};
  }

  const v1::UploadGrantRequest& request_;
  const Catalogue& catalogue_;
  std::vector<std::pair<std::string, bool>> assets_;
  char delimiter_ = ',';
  std::size_t width_ = 0;
  // Without the empty headings at the end.
  std::size_t headed_ = 0;
  std::array<std::optional<std::size_t>, raw(Column::count)> places_;
  std::deque<Row> rows_;
  double rounded_by_chance_ = 0;
  // For each of `assets_`, its place in the preview's totals.
  std::vector<int> total_places_;
  v1::Grant preview_;
};

}  // namespace

Result<GrantFile> read_grant_file(const v1::UploadGrantRequest& request, const Catalogue& catalogue) {
  return FileReader(request, catalogue).read();
}

}  // namespace laisee::grants
