#include "host/apps/batch/batch.h"

#include <fmt/core.h>

#include <map>
#include <memory>

#include "host/apps/cli/flags.h"
#include "host/apps/cli/setup.h"
#include "host/apps/cli/signals.h"
#include "host/apps/common/clock.h"
#include "host/apps/common/console.h"
#include "host/apps/common/pacing.h"
#include "host/apps/common/text.h"
#include "scree/error.h"

namespace scree::cli {
namespace {

constexpr const char* kBatchFooter = R"(A sweep names a scene and the values to try, with keys as for --set:
  {"scene": "a.json", "vary": {"materials.rock.friction": [0.2, 0.5], "fills.0.seed": [1, 2, 3]}}
DIR/results.csv gets a row for each combination. After a stop or a kill, the same command does the rest.

Examples:
  scree batch examples/sweep/sweep.json --out out/sweep
  scree batch examples/sweep/sweep.json --out out/films --dumps --fps 30
  mpirun -n 4 --bind-to none scree batch examples/sweep/sweep.json --out out/sweep)";

// A line for each kind of rank, so that one which fell back to the CPU stands out.
std::string describe_ranks(const std::vector<WorldInfo>& ranks) {
  if (ranks.size() == 1) return {};
  std::map<std::string, std::uint64_t> counts;
  for (const WorldInfo& rank : ranks) {
    const std::string threads =
        rank.backend == Backend::kCuda ? "" : ", with " + count_text(rank.threads, "thread", "threads");
    ++counts[fmt::format("{} ({}){}", backend_name(rank.backend), rank.device, threads)];
  }
  std::string text;
  for (const auto& [kind, count] : counts) {
    text += row(text.empty() ? "ranks" : "", fmt::format("{} on {}", count_text(count), kind));
  }
  return text;
}

std::string describe_start(const batch::Start& start, const batch::Options& options) {
  const batch::Tally& tally = start.tally;
  std::string text = row("sweep", fmt::format("{}, {} of {}", options.sweep.string(),
                                              count_text(tally.runs, "run", "runs"), start.scene.string()));
  if (tally.done > 0) {
    text += row("resumed",
                fmt::format("{} done before, {} left", count_text(tally.done), count_text(tally.runs - tally.done)));
  }
  text += describe_backend(start.ranks.front(), options.world.backend) + describe_ranks(start.ranks);
  return start.warning.empty() ? text : text + row("warning", start.warning);
}

void report_ending(const batch::Ending& ending, double seconds) {
  const batch::Tally& tally = ending.tally;
  const std::string runs = count_text(tally.runs, "run", "runs");
  print_note(row("finished", fmt::format("{} of {}", count_text(tally.done - tally.failed), runs)) +
             row("time", duration_text(seconds)) + (ending.table.empty() ? "" : row("wrote", ending.table.string())));
  if (tally.done < tally.runs) {
    throw RunError(fmt::format("{}; the same command, without --overwrite, goes on with the {} left", ending.stopped_by,
                               count_text(tally.runs - tally.done, "run", "runs")));
  }
  if (tally.failed > 0) {
    throw RunError(
        fmt::format("{} of {} failed; the first is {}", count_text(tally.failed), runs, ending.first_failure));
  }
}

void run_sweep(const batch::Options& options) {
  const Clock::time_point started = Clock::now();
  catch_stop_signals();
  std::optional<BatchProgress> progress;
  const auto begin = [&](const batch::Start& start) {
    print_note(describe_start(start, options));
    progress.emplace(start.tally.runs, start.tally.done, terminal_width());
  };
  const auto show = [&](const batch::Tally& tally) {
    print_note(progress.value().update(tally.done, tally.failed, tally.under_way, seconds_since(started)));
  };
  const std::optional<batch::Ending> ending = batch::run_batch(options, {stop_signal, begin, show});
  if (!ending) return;
  print_note(progress.value().erase());
  report_ending(*ending, seconds_since(started));
}

}  // namespace

void add_batch_command(CLI::App& app) {
  const auto options = std::make_shared<batch::Options>();
  CLI::App& command = *app.add_subcommand("batch", "Run a scene with every combination of some values");
  command.footer(kBatchFooter);
  add_path(command, "SWEEP", options->sweep, "The sweep, a JSON file")->required();
  add(command, "--out", "DIR", options->out, to_path, "Write DIR/results.csv, or go on with the batch there")
      ->required();
  add_stepping_flags(command, options->steps, options->overrides, options->world);
  CLI::Option* dumps = command.add_flag("--dumps", options->dumps, "Write each run's frames in DIR/runs/NNNNNN");
  add_frame_flags(command, options->frames);
  for (const char* flag : {"--every", "--fps"}) command.get_option(flag)->needs(dumps);
  command.add_flag("--overwrite", options->overwrite, "Remove an earlier batch in DIR, and start anew");
  command.add_flag("--no-mpi", options->no_mpi, "Work alone, even if started by mpirun or srun");
  command.callback([options] { run_sweep(*options); });
}

}  // namespace scree::cli
