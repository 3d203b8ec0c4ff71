#include "store/postgres/query_scan.h"

#include "base/text.h"
#include "store/sql/untrusted.h"

namespace perfstream::sql {
namespace {

bool IsDigit(char c) { return c >= '0' && c <= '9'; }

bool StartsName(char c) {
  return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_' || (c & 0x80);
}

// Splits SQL as PostgreSQL does. It refuses the rarer kinds of quoting, where the two might
// differ.
class Scanner {
 public:
  struct Token {
    enum { kEnd, kWord, kQuotedName, kString, kSymbol } kind = kEnd;
    std::string text;
    bool IsName() const { return kind == kWord || kind == kQuotedName; }
    bool Is(char symbol) const { return kind == kSymbol && text[0] == symbol; }
  };

  explicit Scanner(std::string_view text) : rest_(text) {}

  size_t left() const { return rest_.size(); }

  Token Next() {
    SkipSpace();
    if (rest_.empty()) return {};
    if (rest_[0] == '\'') return {Token::kString, Quoted()};
    if (rest_[0] == '"') return {Token::kQuotedName, Quoted()};
    if (rest_[0] == '$') RefuseQuoting();
    if (!StartsName(rest_[0])) return {Token::kSymbol, Take(1)};
    size_t length = 1;
    while (length < rest_.size() && (StartsName(rest_[length]) || IsDigit(rest_[length]))) ++length;
    std::string word = Lower(Take(length));
    if (rest_.starts_with('\'') && word.size() == 1) RefuseQuoting();
    if (word.ends_with('u') && (rest_.starts_with("&'") || rest_.starts_with("&\""))) {
      RefuseQuoting();
    }
    return {Token::kWord, std::move(word)};
  }

 private:
  [[noreturn]] static void RefuseQuoting() {
    throw RequestError("write strings as plain '...'; $, E'...' and U& are not allowed");
  }

  std::string Take(size_t count) {
    std::string taken(rest_.substr(0, count));
    rest_.remove_prefix(taken.size());
    return taken;
  }

  // A doubled quote reads as two tokens, which together cover the same text.
  std::string Quoted() {
    const size_t end = rest_.find(rest_[0], 1);
    if (end == rest_.npos) throw RequestError("the quote at {} is not closed", Quote(rest_));
    return Take(end + 1).substr(1, end - 1);
  }

  void SkipSpace() {
    while (!rest_.empty()) {
      if (static_cast<unsigned char>(rest_[0]) <= ' ') {
        rest_.remove_prefix(1);
      } else if (rest_.starts_with("--")) {
        Take(rest_.find_first_of("\r\n"));
      } else if (Consume(rest_, "/*")) {
        SkipComment();
      } else {
        return;
      }
    }
  }

  void SkipComment() {
    for (size_t depth = 1; depth > 0;) {
      if (rest_.empty()) throw RequestError("a comment is not closed");
      if (Consume(rest_, "/*")) {
        ++depth;
      } else if (Consume(rest_, "*/")) {
        --depth;
      } else {
        rest_.remove_prefix(1);
      }
    }
  }

  std::string_view rest_;
};

bool StartsQuery(const Scanner::Token& token) {
  return token.Is('(') || token.text == "select" || token.text == "with" ||
         token.text == "values" || token.text == "table";
}

}  // namespace

PostgresQuery ScanPostgresQuery(std::string_view text) {
  using Token = Scanner::Token;
  Scanner scanner(text);
  PostgresQuery query;
  Token previous;
  int depth = 0;
  size_t end = 0;
  for (Token token; (token = scanner.Next()).kind != Token::kEnd; previous = token) {
    if (token.Is(';')) continue;
    if (end > 0 && previous.Is(';')) throw SeveralStatements();
    if (end == 0 && !StartsQuery(token)) throw NotOnlyReading();
    end = text.size() - scanner.left();
    depth += static_cast<int>(token.Is('(')) - static_cast<int>(token.Is(')'));
    if (depth < 0) throw RequestError("syntax error: a ')' closes nothing");
    if (token.Is('(') && previous.IsName()) query.callable.push_back(previous.text);
    if (!token.IsName()) continue;
    if (previous.Is('.')) query.callable.push_back(token.text);
    if (token.text.starts_with("pg_") || token.text == "information_schema") {
      throw RequestError("{} is not allowed: a query can only read the store", Quote(token.text));
    }
  }
  if (end == 0) throw NoStatement();
  if (depth > 0) throw RequestError("syntax error: a '(' is not closed");
  query.text = text.substr(0, end);
  return query;
}

}  // namespace perfstream::sql
