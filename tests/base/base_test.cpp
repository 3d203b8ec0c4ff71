#include <gtest/gtest.h>

#include <cmath>
#include <cstring>
#include <random>

#include "base/clock.h"
#include "base/lines.h"
#include "base/number.h"
#include "base/short_text.h"
#include "base/summary.h"
#include "base/text.h"
#include "base/utf8.h"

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

std::string TextOf(std::string bytes) {
  Input input = Input::FromBytes(std::move(bytes), "file");
  return ReadText(input);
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

TEST(ShortText, NoticesAChangeAtAnyPlace) {
  for (size_t size = 0; size < 40; ++size) {
    const std::string text(size, 'a');
    ASSERT_TRUE(SameText(text, std::string(size, 'a')));
    for (size_t at = 0; at < size; ++at) {
      std::string other = text;
      other[at] = 'b';
      ASSERT_FALSE(SameText(text, other)) << size << " " << at;
      AssignText(other, text);
      ASSERT_EQ(other, text);
    }
  }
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
  for (const char* text : {"2026-04-31", "2026-13-01", "01/02/2026", "2026-05-10T25:00"}) {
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
    EXPECT_EQ(TextOf(bytes), "µ\nb\n") << Printable(bytes);
  }
  EXPECT_EQ(TextOf("a\r\n\r\nb"), "a\n\nb");
}

TEST(Lines, LogLinesLoseColourAndTimeStamps) {
  std::string scratch;
  EXPECT_EQ(CleanLogLine("[2024-03-05T10:15:00.000Z] \x1b[1;31mred\x1b[0m", scratch), "red");
  EXPECT_EQ(CleanLogLine("10:15:00 text", scratch), "text");
  EXPECT_EQ(CleanLogLine("[00:00:01] SUCCESS", scratch), "[00:00:01] SUCCESS");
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
