#pragma once

#include "api/messages.h"
#include "laisee/v1/grants.pb.h"
#include "store/table.h"

namespace laisee::grants {

struct Grant {
  AppId app;
  Id id;
  std::string kind;
  // Of its rows, in any order; empty if it has errors.
  Bytes digest;
  // A v1::Grant.
  Bytes description;
  bool running;
  std::int64_t run_count;
  std::int64_t runs_done;
  // Of the call that ran it, for its entries.
  std::string command_id;
};
BOOST_DESCRIBE_STRUCT(Grant, (), (app, id, kind, digest, description, running, run_count, runs_done, command_id))
inline const store::Table<Grant> grants{"grants",
                                        {.key_size = 2, .locked = true, .bulky = true, .indexes = {{{"running"}}}}};

// Its key makes one grant of a file that is sent twice.
struct KnownFile {
  AppId app;
  Bytes digest;
  Id grant_id;
};
BOOST_DESCRIBE_STRUCT(KnownFile, (), (app, digest, grant_id))
inline const store::Table<KnownFile> known_files{"grant_files", {.key_size = 2}};

// Rows that have not been paid yet.
struct Run {
  Id grant_id;
  std::int64_t run;
  // A v1::GrantRun.
  Bytes rows_left;
};
BOOST_DESCRIBE_STRUCT(Run, (), (grant_id, run, rows_left))
inline const store::Table<Run> runs{"grant_runs", {.key_size = 2, .stage = store::Stage::second, .bulky = true}};

inline constexpr std::string_view kGrantType = "grant";
inline constexpr std::string_view kGrantPrefix = "grt_";
inline constexpr int kProblemsKeptMax = 1000;

inline v1::Grant describe(const Grant& grant) { return api::unpack<v1::Grant>(grant.description); }

inline void note_problem(google::protobuf::RepeatedPtrField<v1::LineProblem>& problems, std::int64_t line,
                         std::string message) {
  if (problems.size() == kProblemsKeptMax) return;
  v1::LineProblem& problem = *problems.Add();
  problem.set_line(line);
  problem.set_message(std::move(message));
}

}  // namespace laisee::grants
