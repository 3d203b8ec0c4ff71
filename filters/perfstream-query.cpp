#include <unistd.h>

#include "base/lines.h"
#include "base/number.h"
#include "cli/command.h"
#include "render/sql_answer.h"
#include "store/open/open.h"

using namespace perfstream;

namespace {

std::string ReadSql(const std::vector<std::string>& arguments) {
  if (arguments.size() > 1) throw Error("give the SQL as one argument, in quotes");
  if (!arguments.empty() && arguments[0] != "-") return arguments[0];
  if (isatty(STDIN_FILENO)) throw Error("no SQL; see 'perfstream-query --help'");
  Input input = Input::Open("-");
  return ReadText(input, 1 << 20);
}

void RoundForPeople(Grid& grid) {
  for (std::vector<Cell>& row : grid.rows) {
    for (Cell& cell : row) {
      if (cell.type != Cell::kNumber || ParseInteger(cell.text)) continue;
      cell.text = fmt::format("{:.7g}", ParseNumber(cell.text).value_or(0));
    }
  }
}

}  // namespace

int main(int argc, char** argv) {
  Command command({.name = "perfstream-query",
                   .summary = "Run read-only SQL on a store",
                   .example = "perfstream-query --db perf.db \\\n"
                              "  'SELECT test, median(value) FROM results GROUP BY test'",
                   .arguments = "[SQL]"},
                  argc, argv);
  std::string db;
  Format format = Format::kText;
  SqlLimits limits{
      .seconds = 60, .rows = 1'000'000, .bytes = size_t{1} << 30, .memory = size_t{1} << 30};
  command.Option("db", "DB", db, "a file, postgresql:// or http:// URL (default $PERFSTREAM_DB)");
  command.Choice("format", "text|markdown|csv|json", format, "the output's form (default text)");
  command.Option("timeout", "SECONDS", limits.seconds, "give up after so long (default 60)");

  return command.Run([&] {
    if (limits.seconds <= 0 || limits.seconds > 1e6) {
      throw Error("--timeout takes more than 0 and at most 1000000 seconds");
    }
    const std::string sql = ReadSql(command.arguments());
    SqlAnswer answer = OpenStore(db, IfAbsent::kFail)->Query(sql, limits);
    if (answer.truncated) {
      throw Error("the answer has more rows than the limit of {}; add LIMIT or GROUP BY",
                  answer.rows.size());
    }
    Grid grid = GridOf(std::move(answer));
    if (format == Format::kText || format == Format::kMarkdown) RoundForPeople(grid);
    StandardOutput().Write(RenderGrid(grid, format, Screen::OfStandardOutput()));
    return kExitFine;
  });
}
