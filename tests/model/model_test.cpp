#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <random>

#include "model/codec.h"
#include "model/merge.h"
#include "model/parts.h"
#include "model/runs.h"
#include "model/stream.h"
#include "model/units.h"
#include "subunit/packet.h"

namespace perfstream {
namespace {

Result Timed(std::string run, uint64_t ordinal, std::vector<double> samples,
             std::string unit = "ms") {
  return {.test = "t",
          .metrics = {MakeMetric("time", std::move(unit), std::move(samples))},
          .run = std::move(run),
          .ordinal = ordinal};
}

std::vector<Result> Merged(const std::vector<Result>& results) {
  Merger merger;
  for (const Result& result : results) merger.Add(result);
  return merger.Finish();
}

std::string StreamOf(const std::vector<Result>& results) {
  Output output = Output::ToMemory();
  ResultWriter writer(&output);
  for (const Result& result : results) writer.Write(result);
  writer.Finish();
  return output.buffer();
}

bool ReadsAsBroken(std::string bytes) {
  ResultReader reader(Input::FromBytes(std::move(bytes), "stream"));
  for (Result result; reader.Next(result);) {
  }
  return reader.outcome().broken;
}

// Each single result's bytes, in no particular order.
std::vector<std::string> Singles(const std::vector<Result>& results) {
  std::vector<std::string> singles;
  for (const Result& result : results) {
    ForEachPart(result, [&](const Result& part) { AppendResult(part, singles.emplace_back()); });
  }
  std::sort(singles.begin(), singles.end());
  return singles;
}

TEST(Packet, MatchesTheSpecificationsExample) {
  std::string bytes;
  subunit::AppendPacket({.status = subunit::Status::kExists, .runnable = true, .test = "foo"},
                        bytes);
  EXPECT_EQ(bytes, "\xb3\x29\x01\x0c\x03\x66\x6f\x6f\x08\x55\x5f\x1b");
}

TEST(Packet, ReadsBackAroundEachSizeOfNumber) {
  for (const size_t near : {64, 16384}) {
    for (size_t size = near - 30; size < near + 3; ++size) {
      const std::string content(size, 'x');
      const subunit::Packet packet{.timestamp = subunit::Timestamp{1, 999999999},
                                   .test = "t",
                                   .route = "0",
                                   .tags = {"a", "b"},
                                   .file_name = "f",
                                   .file_bytes = content};
      std::string bytes;
      subunit::AppendPacket(packet, bytes);
      subunit::Packet decoded;
      ASSERT_EQ(subunit::DecodePacket(bytes, decoded).length, bytes.size());
      ASSERT_TRUE(decoded == packet) << size;
    }
  }
}

TEST(Stream, NoCutAndNoFlippedBitGoesUnnoticed) {
  const std::string whole = StreamOf({Timed("a", 0, {1}), Timed("a", 1, {2})});
  ASSERT_FALSE(ReadsAsBroken(whole));
  testing::internal::CaptureStderr();  // for the loose text that damage leaves
  for (size_t at = 0; at < whole.size(); ++at) {
    EXPECT_TRUE(ReadsAsBroken(whole.substr(0, at))) << at;
    EXPECT_TRUE(at == 0 || ReadsAsBroken(whole.substr(0, at) + whole)) << at;
    for (int bit = 0; bit < 8; ++bit) {
      std::string damaged = whole;
      damaged[at] ^= 1 << bit;
      EXPECT_TRUE(ReadsAsBroken(damaged)) << at << " " << bit;
    }
  }
  testing::internal::GetCapturedStderr();
}

TEST(Stream, CarriesAResultLargerThanAPacket) {
  ResultReader reader(
      Input::FromBytes(StreamOf({Timed("a", 0, std::vector<double>(700000, 2))}), ""));
  Result result;
  ASSERT_TRUE(reader.Next(result));
  EXPECT_EQ(result.metrics.at(0).samples.size(), 700000u);
}

TEST(Merger, LosesNothingWhateverTheOrderOfMerging) {
  std::mt19937 random(4);
  for (int round = 0; round < 100; ++round) {
    std::vector<Result> results;
    for (uint64_t i = 0; i < 12; ++i) {
      Result& result = results.emplace_back(
          Timed(std::to_string(random() % 4), i, {1.0 + random() % 9}, random() % 2 ? "ms" : "us"));
      result.labels =
          Labels({{"host", std::to_string(random() % 2)}, {"time", std::to_string(random() % 3)}});
      result.envelope.route = random() % 2 ? "0" : "";
      if (random() % 5 == 0) result.status = Status::kFail;
      if (random() % 3 == 0) result.unknown_fields = "\xf8\x07\x01";
    }
    std::vector<Result> twice = Merged({results.begin(), results.begin() + random() % 12});
    twice.insert(twice.end(), results.begin(), results.end());
    ASSERT_EQ(Singles(Merged(twice)), Singles(results)) << round;
  }
}

TEST(Merger, OnlyATrueCopyIsDropped) {
  const Result merged =
      Merged({Timed("a", 0, {10}), Timed("a", 0, {500}), Timed("a", 0, {10})}).at(0);
  const Runs runs = RunsOf(merged, merged.metrics.at(0));
  EXPECT_EQ(runs.values, std::vector<double>{255});
  EXPECT_EQ(runs.samples, 2u);

  const Result failed{.test = "t", .status = Status::kFail, .reason = "crashed", .run = "a"};
  Result other = failed;
  other.reason = "timed out";
  EXPECT_EQ(Merged({failed, other, failed}).size(), 2u);
}

TEST(ContentHash, NeverChangesAndIgnoresWhatWasNotMeasured) {
  Result result = Timed("a", 0, {1.5, 2});
  result.metrics.push_back(
      {.name = "size", .summary = std::make_shared<Summary>(Summary{.n = 3, .median = 7})});
  EXPECT_EQ(ContentHash(result), 12145634708762058777u);
  Result checked = result;
  checked.round = checked.former_test = "x";
  checked.metrics[0].resolution = 0.5;
  checked.metrics[0].verdict = std::make_shared<Verdict>();
  checked.metrics.push_back({.name = "missing"});
  EXPECT_EQ(ContentHash(checked), ContentHash(result));
}

TEST(Merger, KeepsTheFormerIdAndTheFinestResolution) {
  std::vector<Result> results = {Timed("a", 0, {20}), Timed("b", 0, {0.03}, "s")};
  results[0].metrics[0].resolution = 100;
  results[1].metrics[0].resolution = 0.01;
  results[1].former_test = "old";
  const Result merged = Merged(results).at(0);
  EXPECT_EQ(merged.former_test, "old");
  EXPECT_DOUBLE_EQ(merged.metrics.at(0).resolution, 10);
}

TEST(Merger, ABrokenRunDoesNotHideTheOthers) {
  const Result merged =
      Merged({Timed("a", 0, {NAN}), Timed("b", 0, {4}), Timed("c", 0, {6})}).at(0);
  EXPECT_EQ(merged.metrics.at(0).summary->median, 5);
  EXPECT_TRUE(std::isnan(RunsOf(merged, merged.metrics.at(0)).values.at(0)));
}

TEST(Runs, EachKeepsItsRoundThroughMergingAndEncoding) {
  std::vector<Result> results = {Timed("a", 0, {1}), Timed("b", 0, {2}), Timed("b", 1, {4}),
                                 Timed("c", 0, {5}), Timed("d", 0, {6})};
  const Result without = Merged(results).at(0);
  EXPECT_TRUE(RunsOf(without, without.metrics.at(0)).rounds.empty());

  results[1].round = results[2].round = "first";
  results[3].round = "second";
  const auto round_of = [&](size_t i) {
    return RunsOf(results[i], results[i].metrics[0]).rounds.at(0);
  };
  const std::vector<uint64_t> expected = {0, round_of(1), round_of(3), 0};
  EXPECT_NE(round_of(1), round_of(3));
  const Result merged = Merged(results).at(0);
  EXPECT_EQ(RunsOf(merged, merged.metrics.at(0)).rounds, expected);
  std::string bytes;
  Result decoded;
  EncodeResult(merged, bytes);
  DecodeResult(bytes, decoded);
  EXPECT_EQ(RunsOf(decoded, decoded.metrics.at(0)).rounds, expected);
}

TEST(Runs, ResultsOfOneRunAreItsSamples) {
  const Result merged =
      Merged({Timed("a", 0, {1, 2}), Timed("b", 0, {5000}, "us"), Timed("a", 1, {9})}).at(0);
  const Runs runs = RunsOf(merged, merged.metrics.at(0));
  EXPECT_EQ(runs.values, (std::vector<double>{2, 5}));
  EXPECT_EQ(runs.samples, 4u);
  EXPECT_EQ(RunsOf(merged, merged.metrics.at(0), *Statistic::Parse("p95")).values.at(0), 9);
}

TEST(Units, ConvertWithinAKindOnly) {
  EXPECT_EQ(ConversionFactor("ms", "µs"), 1000);
  EXPECT_EQ(ConversionFactor("Seconds", "ns/op"), 1e9);
  EXPECT_EQ(ConversionFactor("MiB", "KiB"), 1024);
  EXPECT_EQ(ConversionFactor("GB/s", "MB/sec"), 1000);
  EXPECT_EQ(ConversionFactor("ops/us", "ops/s"), 1e6);
  EXPECT_EQ(ConversionFactor("frames/s", "FPS"), 1);
  for (const char* other : {"bytes", "fps", "", "ms/frame"})
    EXPECT_FALSE(ConversionFactor("ms", other)) << other;
  EXPECT_FALSE(ConversionFactor("Mb/s", "MB/s"));
}

TEST(Units, KnowTheirDirectionAndReadableForm) {
  EXPECT_EQ(NaturalDirection("items/s"), Better::kHigher);
  EXPECT_EQ(NaturalDirection("ns/op"), Better::kLower);
  EXPECT_EQ(NaturalDirection("widgets"), std::nullopt);
  EXPECT_EQ(FormatQuantity(0.00125, "s"), "1.25 ms");
  EXPECT_EQ(FormatQuantity(1536, "KiB"), "1.50 MiB");
  EXPECT_EQ(FormatQuantity(1.8595e10, "B/s"), "18.6 GB/s");
}

TEST(TestId, KeepsCommasWithinValues) {
  const ParsedTestId id = ParseTestId("a.b(kernel=0,1;2,size=3)");
  EXPECT_EQ(id.parameters, (std::vector<Label>{{"kernel", "0,1;2"}, {"size", "3"}}));
  EXPECT_EQ(TestId(id.name, id.parameters), "a.b(kernel=0,1;2,size=3)");
}

}  // namespace
}  // namespace perfstream
