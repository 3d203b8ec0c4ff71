#include <gtest/gtest.h>

#include <cmath>
#include <cstring>
#include <random>

#include "base/clock.h"
#include "base/encoding.h"
#include "base/lines.h"
#include "base/number.h"
#include "base/summary.h"
#include "base/text.h"
#include "base/utf8.h"
#include "base/workflow_commands.h"

namespace perfstream {
namespace {

bool GlobByDefinition(std::string_view glob, std::string_view text) {
  if (glob.empty()) return text.empty();
  if (glob[0] == '*' && GlobByDefinition(glob.substr(1), text)) return true;
  if (text.empty()) return false;
  if (glob[0] == '*') return GlobByDefinition(glob, text.substr(1));
  return (glob[0] == '?' || glob[0] == text[0]) && GlobByDefinition(glob.substr(1), text.substr(1));
}

std::string RandomText(std::mt19937& random, std::string_view alphabet) {
  std::string text(random() % 8, ' ');
  for (char& c : text) c = alphabet[random() % alphabet.size()];
  return text;
}

std::string FirstLine(std::string bytes, std::string_view declared) {
  Input input = Input::FromBytes(std::move(bytes), "file");
  LineReader lines(input, declared);
  std::string_view line;
  lines.Next(line);
  return std::string(line);
}

TEST(Glob, AgreesWithItsDefinitionAndEscapes) {
  std::mt19937 random(1);
  for (int i = 0; i < 5000; ++i) {
    const std::string glob = RandomText(random, "ab*?");
    const std::string text = RandomText(random, "ab*\\[");
    ASSERT_EQ(GlobMatches(glob, text), GlobByDefinition(glob, text)) << glob << " " << text;
    ASSERT_EQ(GlobMatches(GlobEscape(text), glob), text == glob) << glob << " " << text;
    ASSERT_TRUE(GlobMatches(GlobEscape(text), text)) << text;
  }
  EXPECT_TRUE(GlobMatches("a?c", "aµc"));
}

TEST(Suggestion, OffersOnlyWhatIsNear) {
  EXPECT_EQ(Suggestion("fial", {"warn", "fail"}), "; did you mean 'fail'?");
  EXPECT_EQ(Suggestion("threshold", {"warn", "fail"}), "");
}

TEST(Number, ExactTextReadsBack) {
  std::mt19937_64 random(2);
  for (int i = 0; i < 5000; ++i) {
    const uint64_t bits = random();
    double value = 0;
    std::memcpy(&value, &bits, sizeof value);
    ASSERT_TRUE(!std::isnormal(value) || ParseNumber(FormatExact(value)) == value) << value;
  }
  EXPECT_EQ(ParseNumber("-Infinity"), -INFINITY);
  for (const char* text : {"", "1,5", "1.5x", "+-1", "0x10"})
    EXPECT_FALSE(ParseNumber(text)) << text;
}

TEST(Number, RoundsForPeople) {
  EXPECT_EQ(FormatRounded(12.345), "12.3");
  EXPECT_EQ(FormatRounded(9.9999), "10.0");
  EXPECT_EQ(FormatRounded(12345.6), "12346");
  EXPECT_EQ(FormatChange(-7.25001), "-7.3%");
}

TEST(Clock, ReadsZonesAndRefusesImpossibleDates) {
  EXPECT_EQ(FormatTime(*ParseTime("2026-05-10T10:30:00.5+02:00")), "2026-05-10T08:30:00Z");
  EXPECT_EQ(ParseTime("1970-01-02"), 86400);
  for (const char* text :
       {"1970-01-01T01:01:00,5+01", "1970-01-01 00:01:00.5 UTC", " 1970-01-01T00:01:00.5z",
        "1969-12-31T23:31:00.500 -0030", "1970-01-01 00:01:00.5"}) {
    EXPECT_EQ(ParseTime(text), 60.5) << text;
  }
  EXPECT_EQ(ParseTime("1970-01-01T00:01Z"), 60);
  for (const char* text : {"01-02-03", "infinite-future", "", "2026-04-31", "2026-13-01",
                           "01/02/2026", "2026-05-10T25:00"}) {
    EXPECT_FALSE(ParseTime(text)) << text;
  }
}

TEST(Summary, MatchesFiguresWorkedOutByHand) {
  const std::vector<double> values = {4, 1, 3, 2};
  EXPECT_EQ(Median(values), 2.5);
  EXPECT_EQ(Percentile(values, 75), 3);
  EXPECT_EQ(Percentile(values, 76), 4);
  EXPECT_NEAR(StandardDeviation(values), 1.290994, 1e-6);
  EXPECT_TRUE(std::isnan(Median(std::vector<double>{1, NAN, 2})));
}

TEST(Lines, EveryEncodingReadsAlike) {
  using namespace std::string_literals;
  for (const std::string& bytes :
       {"µ\nb\n"s, "\xef\xbb\xbfµ\r\nb\r\n"s, "µ\r\r\nb\r"s, "\xb5\nb\n"s,
        "\xff\xfe\xb5\0\n\0b\0\n\0"s, "\xfe\xff\0\xb5\0\n\0b\0\n"s, "\xb5\0\n\0b\0\n\0"s}) {
    EXPECT_EQ(DecodeText(bytes), "µ\nb\n") << Printable(bytes);
  }
  EXPECT_EQ(DecodeText("a\r\n\r\nb"), "a\n\nb");
}

TEST(Lines, ShortWesternTextIsWindows1252) {
  EXPECT_EQ(DecodeText("blur,1,\xb5s"), "blur,1,µs");
  EXPECT_EQ(DecodeText("caf\xe9"), "café");
  EXPECT_EQ(DecodeText("na\xefve \x80 \x96 \xc4\xd6\xdc"), "naïve € – ÄÖÜ");
}

TEST(Lines, AStrayByteLeavesTheRestAlone) {
  EXPECT_EQ(DecodeText("1 µs\n2 µs \xff \x81\n3 µs"), "1 µs\n2 µs ÿ \ufffd\n3 µs");
  EXPECT_EQ(DecodeText(std::string_view("\xff\xfe\0\xd8z\0\n\0", 8)), "\ufffdz\n");
}

TEST(Lines, OtherScriptsAreRecognised) {
  EXPECT_EQ(DecodeText("\xf1\xea\xee\xf0\xee\xf1\xf2\xfc,1,ms"), "скорость,1,ms");
  EXPECT_EQ(DecodeText("\x91\xac\x93\x78\x83\x65\x83\x58\x83\x67,1,ms"), "速度テスト,1,ms");
}

TEST(Lines, ADeclaredEncodingIsFollowed) {
  EXPECT_EQ(FirstLine("\xb3\xf3\x64\xbc", "ISO-8859-2"), "łódź");
  EXPECT_EQ(FirstLine("\x80", "iso-8859-1"), "€");
  EXPECT_EQ(FirstLine("\xb5s", "UTF-8"), "µs");
  EXPECT_EQ(FirstLine("plain", "no-such"), "plain");
  EXPECT_THROW(FirstLine("\xb5s", "no-such"), Error);
}

TEST(Base64, IgnoresSpaceAndPadding) {
  EXPECT_EQ(DecodeBase64("YW\n Jj===="), "abc");
  EXPECT_EQ(DecodeBase64("YWI="), "ab");
  EXPECT_EQ(DecodeBase64("Y!I="), std::nullopt);
}

TEST(Text, QuotedTextHoldsNoControlCharacter) {
  std::string quoted;
  AppendQuoted("a\"\\\n\t\x7f\xc2\x9bµ\u200f", quoted);
  EXPECT_EQ(quoted, R"("a\"\\\n\u0009\u007f\u009bµ\u200f")");
  EXPECT_EQ(DisplayWidth("a速e\u0301"), 4u);
}

TEST(Lines, LogLinesLoseColourAndTimeStamps) {
  std::string scratch;
  EXPECT_EQ(CleanLogLine("[2024-03-05T10:15:00.000Z] \x1b[1;31mred\x1b[0m", scratch), "red");
  EXPECT_EQ(CleanLogLine("10:15:00 text", scratch), "text");
  EXPECT_EQ(CleanLogLine("[00:00:01] SUCCESS", scratch), "[00:00:01] SUCCESS");
}

TEST(WorkflowCommands, AreEscapedHoweverTheTextIsSplit) {
  const std::string text = "::error::a\n \t::b\r::c x ##[d] ###vso[e] a::f ## [g] #[h]\n: :i";
  for (size_t cut = 0; cut <= text.size(); ++cut) {
    WorkflowCommandEscaper escaper;
    const std::string first = escaper.Escape(text.substr(0, cut));
    ASSERT_EQ(first + escaper.Escape(text.substr(cut)),
              ":\\u003aerror::a\n \t:\\u003ab\r:\\u003ac x ##\\u005bd] ###vso\\u005be] a::f ## [g] "
              "#[h]\n: :i");
  }
  EXPECT_EQ(WorkflowCommandEscaper().Escape("\u3000::a\n速::b"), "\u3000:\\u003aa\n速::b");
}

TEST(Utf8, AnyBytesBecomeHarmless) {
  std::mt19937 random(3);
  for (int i = 0; i < 5000; ++i) {
    const std::string text = RandomText(random, "a\x1b\n\xc2\x9b\xe2\x80\xae\xf0\x9f\xed\xa0");
    ASSERT_TRUE(IsUtf8(ValidUtf8(text)));
    const std::string shown = Printable(text);
    ASSERT_TRUE(IsUtf8(shown) && shown.find_first_of("\x1b\n") == shown.npos &&
                shown.find("\xc2\x9b") == shown.npos);
    ASSERT_LE(DisplayWidth(Abbreviate(shown, 4)), 4u);
  }
}

}  // namespace
}  // namespace perfstream
