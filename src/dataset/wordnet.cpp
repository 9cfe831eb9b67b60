// The database's layout is that of wndb(5WN).
#include "dataset/wordnet.hpp"

#include <algorithm>
#include <array>
#include <cctype>
#include <charconv>
#include <map>
#include <set>
#include <span>
#include <unordered_map>

#include "core/log.hpp"
#include "io/file.hpp"
#include "io/read/row.hpp"

namespace krein::dataset {
namespace {

constexpr Index kMaxFileBytes = Index{1} << 28U;

/// In the order of lexnames(5WN).
constexpr auto kCategories =
    std::to_array<std::string_view>({"adj.all",          "adj.pert",           "adv.all",
                                     "noun.Tops",        "noun.act",           "noun.animal",
                                     "noun.artifact",    "noun.attribute",     "noun.body",
                                     "noun.cognition",   "noun.communication", "noun.event",
                                     "noun.feeling",     "noun.food",          "noun.group",
                                     "noun.location",    "noun.motive",        "noun.object",
                                     "noun.person",      "noun.phenomenon",    "noun.plant",
                                     "noun.possession",  "noun.process",       "noun.quantity",
                                     "noun.relation",    "noun.shape",         "noun.state",
                                     "noun.substance",   "noun.time",          "verb.body",
                                     "verb.change",      "verb.cognition",     "verb.communication",
                                     "verb.competition", "verb.consumption",   "verb.contact",
                                     "verb.creation",    "verb.emotion",       "verb.motion",
                                     "verb.perception",  "verb.possession",    "verb.social",
                                     "verb.stative",     "verb.weather",       "adj.ppl"});

struct PartOfSpeech {
  std::string_view letters;
  std::string_view extension;
  std::string_view name;
};
constexpr auto kParts = std::to_array<PartOfSpeech>(
    {{"n", "noun", "noun"}, {"v", "verb", "verb"}, {"as", "adj", "adjective"}, {"r", "adv", "adverb"}});

/// The pointers of wninput(5WN) that are no other's inverse.
const std::map<std::string_view, std::string_view> kRelations{{"@", "hypernym"},
                                                              {"@i", "instance_hypernym"},
                                                              {"#m", "member_holonym"},
                                                              {"#s", "substance_holonym"},
                                                              {"#p", "part_holonym"},
                                                              {"=", "attribute"},
                                                              {"+", "derivationally_related_form"},
                                                              {";c", "topic_domain"},
                                                              {";r", "region_domain"},
                                                              {";u", "usage_domain"},
                                                              {"!", "antonym"},
                                                              {"*", "entailment"},
                                                              {">", "cause"},
                                                              {"^", "also_see"},
                                                              {"$", "verb_group"},
                                                              {"&", "similar_to"},
                                                              {"<", "participle"},
                                                              {"\\", "pertainym"}};

/// A synset's key is its offset, plus `kMaxFileBytes` times the place of its part of speech.
struct Synset {
  std::string name;
  std::string_view category;
  std::vector<Index> parents;
  std::set<std::pair<std::string_view, Index>> pointers;  ///< the relation, and the key of the tail
  std::vector<std::string> words;                         ///< of the gloss, sorted and distinct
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
  for (io::RowCursor row({text, {0, 1}, path.native()}, dialect); row.next();) visit(row);
}

std::string_view field(const io::RowCursor& row, Index i) {
  if (i >= row.size()) row.refuse("the record is cut short");
  return row[i];
}

Index number(const io::RowCursor& row, Index i) {
  return row.whole_number(field(row, i), "a number", {0, kMaxFileBytes});
}

void add_words(std::string_view text, std::vector<std::string>& words) {
  const auto is_letter = [](unsigned char letter) { return std::isalpha(letter) != 0; };
  for (const auto* at = text.begin(); (at = std::find_if(at, text.end(), is_letter)) != text.end();) {
    const auto* const end = std::find_if_not(at, text.end(), is_letter);
    words.push_back(io::lower_case({at, end}));
    at = end;
  }
}

Index key_of(const io::RowCursor& row, Index offset, Index letter) {
  const auto* const part = std::ranges::find_if(kParts, [&](const PartOfSpeech& each) {
    return field(row, letter).size() == 1 && each.letters.find(row[letter]) != std::string_view::npos;
  });
  if (part == kParts.end()) row.refuse("found {}, expected a part of speech", io::quote(row[letter]));
  return ((part - kParts.begin()) * kMaxFileBytes) + number(row, offset);
}

void read_synsets(const Path& source, const PartOfSpeech& part, std::map<Index, Synset>& synsets) {
  std::unordered_map<std::string, std::vector<Index>> senses;
  for_each_record(source / fmt::format("index.{}", part.extension), [&](const io::RowCursor& row) {
    std::vector<Index>& offsets = senses[std::string(row[0])];
    for (Index i = 6 + number(row, 3); i < row.size(); ++i) offsets.push_back(number(row, i));
  });
  for_each_record(source / fmt::format("data.{}", part.extension), [&](const io::RowCursor& row) {
    // An adjective may say where it stands, as galore(ip) does.
    const std::string lemma =
        io::lower_case(field(row, 4).substr(0, part.extension == "adj" ? row[4].find('(') : std::string::npos));
    const std::vector<Index>& offsets = senses[lemma];
    Synset& synset = synsets[key_of(row, 0, 2)];
    synset.name =
        fmt::format("{}.{}.{:02}", lemma, row[2], std::ranges::find(offsets, number(row, 0)) - offsets.begin() + 1);
    synset.category = kCategories[row.whole_number(row[1], "the category", {0, std::ssize(kCategories)})];
    std::uint8_t lemmas = 0;
    std::from_chars(row[3].begin(), row[3].end(), lemmas, 16);
    Index at = 4 + (2 * Index{lemmas});
    for (Index pointers = number(row, at++); pointers > 0; --pointers, at += 4) {
      const Index tail = key_of(row, at + 1, at + 2);
      if (row[at] == "@" || row[at] == "@i") synset.parents.push_back(tail);
      if (const auto known = kRelations.find(row[at]); known != kRelations.end())
        synset.pointers.emplace(known->second, tail);
    }
    while (at < row.size() && row[at] != "|") ++at;  // a verb's frames
    for (; at < row.size(); ++at) add_words(row[at], synset.words);
    std::ranges::sort(synset.words);
    synset.words.erase(std::unique(synset.words.begin(), synset.words.end()), synset.words.end());
  });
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

std::string ancestors_of(const std::map<Index, Synset>& synsets, Index offset) {
  std::string rows;
  for (const Index above : lineage(synsets, offset)) {
    if (above != offset) rows += fmt::format("{}\t{}\n", synsets.at(offset).name, synsets.at(above).name);
  }
  return rows;
}

std::string triples_of(const std::map<Index, Synset>& synsets, const Synset& head) {
  std::string rows;
  for (const auto& [relation, tail] : head.pointers) {
    if (synsets.contains(tail)) rows += fmt::format("{}\t{}\t{}\n", head.name, relation, synsets.at(tail).name);
  }
  return rows;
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

void write_wordnet(const Path& source, const std::string& root, bool relations, const Path& folder) {
  std::map<Index, Synset> synsets;
  for (const PartOfSpeech& part : std::span(kParts).first(relations && root.empty() ? kParts.size() : 1))
    read_synsets(source, part, synsets);
  if (!root.empty()) keep_subtree(synsets, root);

  std::unordered_map<std::string_view, Index> uses;
  for (const auto& [offset, synset] : synsets) {
    for (const std::string& word : synset.words) ++uses[word];
  }
  std::vector<std::string_view> words;
  for (const auto& [word, count] : uses) {
    if (count > 1) words.push_back(word);
  }
  std::ranges::sort(words);

  std::string edges = relations ? "head\trelation\ttail\n" : "";
  std::string types = "id\ttype\n";
  std::string features;
  std::string labels;
  std::string vocabulary;
  for (const std::string_view word : words) (vocabulary += word) += '\n';
  for (const auto& [offset, synset] : synsets) {
    edges += relations ? triples_of(synsets, synset) : ancestors_of(synsets, offset);
    types += fmt::format("{}\t{}\n", synset.name, kParts[offset / kMaxFileBytes].name);
    features += synset.name;
    for (const std::string& word : synset.words) {
      if (uses[word] > 1) features += fmt::format(" {}:1", std::ranges::lower_bound(words, word) - words.begin() + 1);
    }
    features += '\n';
    labels += fmt::format("{}\t{}\n", synset.name, synset.category);
  }

  std::vector<std::pair<Path, std::string_view>> files{{folder / "edges.tsv", edges},
                                                       {folder / "features.svm", features},
                                                       {folder / "labels.tsv", labels},
                                                       {folder / "vocabulary.txt", vocabulary}};
  if (relations) files.emplace_back(folder / "types.tsv", types);
  for (const auto& [path, text] : files) {
    if (std::filesystem::exists(path) && io::read_file(path, kMaxFileBytes) != text) {
      fail("{} exists with other content; remove it, or choose another --out", path.string());
    }
  }
  std::filesystem::create_directories(folder);
  for (const auto& [path, text] : files) io::write_file(path, text);
  note("Wrote {} synsets, {} {}, and {} words to {}", format_count(std::ssize(synsets)),
       format_count(io::count_lines(edges) - (relations ? 1 : 0)),
       relations ? "triples" : "pairs of child and ancestor", format_count(std::ssize(words)), folder.string());
}

}  // namespace krein::dataset
