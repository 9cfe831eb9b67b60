#include "io/read/document.hpp"

#include <cmath>
#include <set>

#include "core/log.hpp"

namespace krein::io {

void Document::describe_node(std::string_view id, std::string_view attribute, std::string_view value) {
  const std::string key = lower_case(attribute);
  if (value.empty() || (key != "name" && key != "label" && key != lower_case(file_.data.id_attribute))) return;
  node_attributes_[key][std::string(id)] = value;
}

Index Document::add_edge(std::string_view source, std::string_view target, bool directed) {
  const Index limit = (Index{1} << 20U) + (4 * std::ssize(text_));
  if (ends_.size() / 2 >= limit) fail("{} makes more than the limit of {} edges for its size", name(), limit);
  ends_.push_back(source);
  ends_.push_back(target);
  directions_ |= directed ? EdgeBatch::kDirected : EdgeBatch::kUndirected;
  return (ends_.size() / 2) - 1;
}

void Document::describe_edge(Index edge, std::string_view attribute, std::string_view value) {
  const std::string key = lower_case(attribute);
  const auto [entry, is_new] = edge_attributes_.try_emplace(key);
  const DataSettings& data = file_.data;
  if (is_new && !key.empty() &&
      (is_usual(key, ColumnKind::kWeight) || key == lower_case(data.weight) || key == lower_case(data.time)))
    entry->second.emplace();
  if (!entry->second) return;
  entry->second->resize(std::max<size_t>(entry->second->size(), edge + 1));
  (*entry->second)[edge] = trimmed(value);
}

std::optional<std::string_view> Document::next_line() {
  while (!unread_.empty()) {
    line_ = trimmed(take_line(unread_));
    if (!line_.empty()) return line_;
  }
  return std::nullopt;
}

void Document::refuse(Index offset, std::string_view fault) const {
  fail("{}: {}", file_.input.where({0, count_lines(text_.substr(0, offset)) + 1}), fault);
}

const Document::ValueOfId* Document::choose_labels() {
  const auto tells_apart = [&](const ValueOfId& labels) {
    std::set<std::string_view> distinct;
    for (const auto& [id, label] : labels) distinct.insert(label);
    for (const Strings* ids : {&nodes_, &ends_}) {
      for (Index i = 0; i < ids->size(); ++i) {
        if (!labels.contains((*ids)[i])) return false;
      }
    }
    return distinct.size() == labels.size();
  };
  if (const std::string wanted = lower_case(file_.data.id_attribute); !wanted.empty()) {
    const auto found = node_attributes_.find(wanted);
    if (found == node_attributes_.end() && (wanted == "id" || file_.is_secondary)) return nullptr;
    if (found == node_attributes_.end() || !tells_apart(found->second))
      fail("data.id_attribute is {}, but not every node of {} has a value of its own for it", quote(wanted), name());
    return &found->second;
  }
  for (const auto& [attribute, labels] : node_attributes_) {
    const bool repeats_ids = std::ranges::all_of(labels, [](const auto& item) { return item.first == item.second; });
    if (repeats_ids || !tells_apart(labels)) continue;
    file_.description += prefers_labels
                             ? fmt::format(", ids in '{}'", attribute)
                             : fmt::format("; data.id_attribute={0} takes each node's {0} as its id", attribute);
    return prefers_labels ? &labels : nullptr;
  }
  return nullptr;
}

const std::vector<std::string>* Document::choose_weights() {
  const DataSettings& data = file_.data;
  if (file_.ignores_weights()) return nullptr;
  Cells names;
  for (const auto& [key, values] : edge_attributes_) {
    if (!values) continue;
    if (data.weight.empty() ? is_exact(key, ColumnKind::kWeight) : key == lower_case(data.weight)) {
      names = {key};
      break;
    }
    const auto may_weigh = [](const std::string& value) { return value.empty() || is_numeric(value); };
    if (data.weight.empty() && is_usual(key, ColumnKind::kWeight) && std::ranges::all_of(*values, may_weigh))
      names.push_back(key);
  }
  if (names.empty()) return nullptr;
  if (names.size() > 1) {
    std::vector<Reading> readings{{"data.weighted=false", "all edges are equally strong"}};
    for (const std::string& key : names)
      readings.push_back({fmt::format("\"data.weight={}\"", key), "that attribute is the weight"});
    ask(name(), "several attributes of its edges could be their weight", "", readings);
  }
  file_.description += ", weights in " + quote(names[0]);
  return &*edge_attributes_[names[0]];
}

void Document::write_to(EdgeBatch& batch) {
  const std::vector<std::string>* const weights = choose_weights();
  const ValueOfId* const labels = choose_labels();
  const auto id_of = [&](std::string_view id) {
    if (labels != nullptr) id = labels->find(id)->second;
    if (!is_valid_id(id)) fail("{}: a node's id is empty, or holds a zero byte", name());
    return id;
  };
  for (Index i = 0; i < nodes_.size() && !file_.bipartite; ++i) batch.nodes.add(id_of(nodes_[i]), GraphSide::kSource);
  batch.directions = directions_;
  std::vector<std::string> times;
  if (file_.timed) times = edge_attributes_[lower_case(file_.data.time)].value_or(times);
  times.resize(file_.timed ? ends_.size() / 2 : 0);
  for (Index edge = 0; edge < ends_.size() / 2; ++edge) {
    const std::string_view source = id_of(ends_[2 * edge]);
    const std::string_view target = id_of(ends_[(2 * edge) + 1]);
    file_.add_edge(batch, source, target);
    if (weights != nullptr) {
      const bool has_weight = edge < std::ssize(*weights) && !(*weights)[edge].empty();
      batch.weights.push_back(has_weight ? file_.weight(source, target, (*weights)[edge]) : 1);
    }
    if (!file_.timed) continue;
    batch.times.push_back(to_time(times[edge]).value_or(NAN));
    if (!std::isfinite(batch.times.back())) {
      fail("{}, the edge from {} to {}: its {} is {}, expected a number or a date", name(), quote(source),
           quote(target), quote(file_.data.time), quote(times[edge]));
    }
  }
}

void read_document(EdgeFile& file, std::string_view format, void (*parse)(Document&)) {
  constexpr Index kLimit = Index{4} << 30U;
  const Comm& comm = file.input.comm();
  file.description = format;
  file.timed = file.wants_times();
  EdgeBatch batch;
  comm.on_root([&] {
    std::string_view text = file.input.stream().take(kLimit);
    if (std::ssize(text) == kLimit) fail("{} is larger than the limit of 4 GiB for its format", file.input.name());
    if (text.starts_with(kByteOrderMark)) text.remove_prefix(kByteOrderMark.size());
    if (text.find('\0') != kNotFound) fail("{} holds a zero byte, expected text", file.input.name());
    Document document(file, text);
    parse(document);
    document.write_to(batch);
  });
  file.bipartite = comm.any(file.bipartite);
  file.collect(batch);
}

}  // namespace krein::io
