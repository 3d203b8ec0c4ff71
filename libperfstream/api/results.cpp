#include <perfstream/results.h>

#include <deque>

#include "base/clock.h"
#include "base/error.h"
#include "base/hash.h"
#include "convert.h"
#include "model/parts.h"
#include "model/stream.h"

namespace perfstream::results {

struct Reader::State {
  ResultReader reader;
  std::deque<Result> parts;
};

Reader::Reader(const std::string& path)
    : state_(new State{ResultReader(std::vector<std::string>{path})}) {}

Reader::~Reader() = default;

bool Reader::Next(Result& result) {
  for (perfstream::Result read; state_->parts.empty();) {
    if (!state_->reader.Next(read)) return false;
    if (read.IsError()) throw Error("the stream is broken: {}", FailureText(read));
    if (!read.IsTest()) continue;
    ForEachPart(read,
                [&](const perfstream::Result& part) { state_->parts.push_back(ToPublic(part)); });
  }
  result = std::move(state_->parts.front());
  state_->parts.pop_front();
  return true;
}

struct Writer::State {
  explicit State(const std::string& path)
      : file(path == "-" ? nullptr : std::make_unique<Output>(Output::Create(path))),
        output(file ? *file : StandardOutput()) {}

  std::unique_ptr<Output> file;
  Output& output;
  std::optional<ResultWriter> writer;
  std::string run = RandomId();
  uint64_t count = 0;
};

Writer::Writer(const std::string& path) : state_(std::make_unique<State>(path)) {
  if (state_->output.IsTerminal()) {
    throw Error("a stream is binary, so not for a terminal: pipe it to perfstream-table");
  }
  state_->writer.emplace(&state_->output).Flush();
}

Writer::~Writer() = default;

void Writer::Write(const Result& result) {
  if (!state_->writer) throw Error("cannot write a result after Finish");
  if (result.test.empty()) throw Error("cannot write a result without a test");
  perfstream::Result whole = FromPublic(result);
  if (whole.run.empty()) {
    whole.run = state_->run;
    whole.ordinal = state_->count++;
  }
  if (!result.rest && whole.labels.Get(label::kTime).empty()) {
    whole.labels = whole.labels.With(label::kTime, FormatTime(Now()));
  }
  state_->writer->Write(whole);
  state_->writer->Flush();
}

void Writer::Finish() {
  if (state_->writer) state_->writer->Finish();
  state_->writer.reset();
}

}  // namespace perfstream::results
