// The database's layout is that of wndb(5WN).
#include "dataset/wordnet.hpp"

#include <algorithm>
#include <array>
#include <cctype>
#include <charconv>
#include <map>
#include <unordered_map>

#include "core/log.hpp"
#include "io/file.hpp"
#include "io/read/row.hpp"

namespace krein::dataset {
namespace {

constexpr Index kMaxFileBytes = Index{1} << 28U;

/// Files 3 to 28 of lexnames(5WN).
constexpr Index kFirstCategory = 3;
constexpr auto kCategories = std::to_array<std::string_view>(
    {"Tops",       "act",     "animal",   "artifact", "attribute", "body",   "cognition", "communication", "event",
     "feeling",    "food",    "group",    "location", "motive",    "object", "person",    "phenomenon",    "plant",
     "possession", "process", "quantity", "relation", "shape",     "state",  "substance", "time"});

struct Synset {
  std::string name;
  std::string_view category;
  std::vector<Index> parents;      ///< by offset
  std::vector<std::string> words;  ///< of the gloss, sorted and distinct
};

/// Calls `visit` with each record; the lines of the licence start with a space.
template <class Visit>
void for_each_record(const Path& path, const Visit& visit) {
  if (!std::filesystem::exists(path)) {
    fail("{} is missing; install the package wordnet-base, or pass its folder as --source", path.string());
  }
  const std::string text = io::read_file(path, kMaxFileBytes);
  io::Dialect dialect;
  for (size_t at = 0; text[at] == ' '; at = std::min(text.find('\n', at), text.size() - 1) + 1) ++dialect.skipped_lines;
  for (io::Row row({text, {0, 1}, path.native()}, dialect); row.next();) visit(row);
}

std::string_view field(const io::Row& row, Index i) {
  if (i >= row.size()) row.refuse("the record is cut short");
  return row[i];
}

Index number(const io::Row& row, Index i) { return row.whole_number(field(row, i), "a number", {0, kMaxFileBytes}); }

void add_words(std::string_view text, std::vector<std::string>& words) {
  const auto is_letter = [](unsigned char letter) { return std::isalpha(letter) != 0; };
  for (const auto* at = text.begin(); (at = std::find_if(at, text.end(), is_letter)) != text.end();) {
    const auto* const end = std::find_if_not(at, text.end(), is_letter);
    words.push_back(io::lower_case({at, end}));
    at = end;
  }
}

std::map<Index, Synset> read_synsets(const Path& source) {
  std::unordered_map<std::string, std::vector<Index>> senses;
  for_each_record(source / "index.noun", [&](const io::Row& row) {
    std::vector<Index>& offsets = senses[std::string(row[0])];
    for (Index i = 6 + number(row, 3); i < row.size(); ++i) offsets.push_back(number(row, i));
  });
  std::map<Index, Synset> synsets;
  for_each_record(source / "data.noun", [&](const io::Row& row) {
    const std::string lemma = io::lower_case(field(row, 4));
    const std::vector<Index>& offsets = senses[lemma];
    Synset& synset = synsets[number(row, 0)];
    synset.name = fmt::format("{}.n.{:02}", lemma, std::ranges::find(offsets, number(row, 0)) - offsets.begin() + 1);
    const Range categories{kFirstCategory, kFirstCategory + std::ssize(kCategories)};
    synset.category = kCategories[row.whole_number(row[1], "the category", categories) - kFirstCategory];
    std::uint8_t lemmas = 0;
    std::from_chars(row[3].begin(), row[3].end(), lemmas, 16);
    Index at = 4 + (2 * Index{lemmas});
    for (Index pointers = number(row, at++); pointers > 0; --pointers, at += 4) {
      if (field(row, at) == "@" || row[at] == "@i") synset.parents.push_back(number(row, at + 1));
    }
    for (; at < row.size(); ++at) add_words(row[at], synset.words);
    std::ranges::sort(synset.words);
    synset.words.erase(std::unique(synset.words.begin(), synset.words.end()), synset.words.end());
  });
  return synsets;
}

/// The synset itself, and then those above it that are in `synsets`.
std::vector<Index> lineage(const std::map<Index, Synset>& synsets, Index offset) {
  std::vector<Index> found{offset};
  for (size_t i = 0; i < found.size(); ++i) {
    for (const Index parent : synsets.at(found[i]).parents) {
      if (synsets.contains(parent) && std::ranges::count(found, parent) == 0) found.push_back(parent);
    }
  }
  return found;
}

void keep_subtree(std::map<Index, Synset>& synsets, const std::string& root) {
  const auto top = std::ranges::find_if(synsets, [&](const auto& entry) { return entry.second.name == root; });
  if (top == synsets.end()) {
    std::vector<std::string> names;
    names.reserve(synsets.size());
    for (const auto& [offset, synset] : synsets) names.push_back(synset.name);
    fail("WordNet has no noun synset {}; did you mean {}?", io::quote(root), nearest_name(root.substr(0, 80), names));
  }
  std::vector<Index> outside;
  for (const auto& [offset, synset] : synsets) {
    if (std::ranges::count(lineage(synsets, offset), top->first) == 0) outside.push_back(offset);
  }
  for (const Index offset : outside) synsets.erase(offset);
  if (synsets.size() == 1) fail("{} has nothing below it, so there would be no edges", root);
}

}  // namespace

void write_wordnet(const Path& source, const std::string& root, const Path& folder) {
  std::map<Index, Synset> synsets = read_synsets(source);
  keep_subtree(synsets, root);

  std::unordered_map<std::string_view, Index> uses;
  for (const auto& [offset, synset] : synsets) {
    for (const std::string& word : synset.words) ++uses[word];
  }
  std::vector<std::string_view> words;
  for (const auto& [word, count] : uses) {
    if (count > 1) words.push_back(word);
  }
  std::ranges::sort(words);

  std::string edges;
  std::string features;
  std::string labels;
  std::string vocabulary;
  for (const std::string_view word : words) (vocabulary += word) += '\n';
  for (const auto& [offset, synset] : synsets) {
    for (const Index above : lineage(synsets, offset)) {
      if (above != offset) edges += fmt::format("{}\t{}\n", synset.name, synsets.at(above).name);
    }
    features += synset.name;
    for (const std::string& word : synset.words) {
      if (uses[word] > 1) features += fmt::format(" {}:1", std::ranges::lower_bound(words, word) - words.begin() + 1);
    }
    features += '\n';
    labels += fmt::format("{}\tnoun.{}\n", synset.name, synset.category);
  }

  const auto files = std::to_array<std::pair<Path, std::string_view>>({{folder / "edges.tsv", edges},
                                                                       {folder / "features.svm", features},
                                                                       {folder / "labels.tsv", labels},
                                                                       {folder / "vocabulary.txt", vocabulary}});
  for (const auto& [path, text] : files) {
    if (std::filesystem::exists(path) && io::read_file(path, kMaxFileBytes) != text) {
      fail("{} exists with other content; remove it, or choose another --out", path.string());
    }
  }
  std::filesystem::create_directories(folder);
  for (const auto& [path, text] : files) io::write_file(path, text);
  note("Wrote {} synsets, {} pairs of child and ancestor, and {} words to {}", format_count(std::ssize(synsets)),
       format_count(io::count_lines(edges)), format_count(std::ssize(words)), folder.string());
}

}  // namespace krein::dataset
