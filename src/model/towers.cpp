#include "model/towers.hpp"

#include <algorithm>

namespace krein {

Towers::Towers(const Comm& comm, const std::vector<TowerSpec>& specs) : shares(1, std::ssize(specs)) {
  for (const TowerSpec& spec : specs) all.emplace_back(comm, spec);
  shares.fill(1);
  if (are_several()) shares(0, 0) = 0.25F;  // until validation has chosen: edges mostly say more than features
  similarity = are_several() ? make_similarity({"wips", columns_of(all.size() - 1).end}) : all.front().similarity;
}

bool Towers::any(bool EncoderTraits::*trait) const {
  return std::ranges::any_of(all, [&](const Tower& tower) { return tower.traits.*trait; });
}

bool Towers::every(bool EncoderTraits::*trait) const {
  return std::ranges::all_of(all, [&](const Tower& tower) { return tower.traits.*trait; });
}

Range Towers::columns_of(size_t tower) const {
  Range columns;
  for (size_t i = 0; i <= tower; ++i) columns = {columns.end, columns.end + all[i].shape.width};
  return columns;
}

template <class Visit>
void Towers::each_side(size_t tower, const Visit& visit) const {
  const OutputShape own = all[tower].shape;
  for (Index side = 0; side < own.sides; ++side)
    visit(Range{0, own.columns()}.piece(side, own.sides), columns_of(tower) + (side * shape().width));
}

template <class Part>
Matrix<float> Towers::joined(const Part& part) const {
  Matrix<float> whole;
  for (size_t tower = 0; tower < all.size(); ++tower) {
    const auto rows = part(tower);
    whole.resize(rows.rows, shape().columns());
    each_side(tower, [&](Range from, Range to) { whole.columns(to).copy_from(rows.columns(from)); });
  }
  return whole;
}

void Towers::relate(Relation relation, const float* y, float* moved) const {
  for (size_t tower = 0; tower < all.size(); ++tower)
    all[tower].relations->apply(relation, y + columns_of(tower).begin, moved + columns_of(tower).begin);
}

void Towers::inherit(const Towers& old, Heritage heritage) {
  const View<const float> whole = heritage.old_outputs;
  Matrix<float> part;
  for (size_t tower = 0; tower < all.size(); ++tower) {
    if (are_several()) {
      part.resize(whole.rows, all[tower].shape.columns());
      each_side(tower, [&](Range to, Range from) { part.columns(to).copy_from(whole.columns(from)); });
      heritage.old_outputs = part;
    }
    all[tower].inherit(old.all[tower], heritage);
  }
  shares.copy_from(old.shares);
  refresh();
}

View<const float> Towers::encode_owned() {
  refresh();
  if (!are_several()) return all.front().encoder->encode_owned();
  owned_ = {};
  return owned_ = joined([&](size_t tower) { return all[tower].encoder->encode_owned(); });
}

Matrix<float> Towers::finish() {
  refresh();
  owned_ = {};
  return are_several() ? joined([&](size_t tower) { return all[tower].finish(); }) : all.front().finish();
}

Matrix<float> Towers::infer(const Features& features, Convolution* graph) const {
  const auto part = [&](size_t tower) { return all[tower].encoder->infer(features, graph); };
  return are_several() ? joined(part) : part(0);
}

Tensors Towers::tensors() const {
  Tensors tensors;
  for (const Tower& tower : all) tower.list_tensors(tensors);
  if (are_several()) tensors.push_back({"shares", shares, false, true});
  for (Tensor& tensor : tensors) tensor.is_output = tensor.is_output && !are_several();
  return tensors;
}

void Towers::refresh() {
  for (Tower& tower : all) tower.refresh();
  for (size_t tower = 0; are_several() && tower < all.size(); ++tower) {
    const Buffer<float>& own = all[tower].similarity->lambda;
    const Range columns = columns_of(tower);
    for (Index k = 0; k < columns.size(); ++k)
      similarity->lambda[columns.begin + k] = shares.data[tower] * (own.empty() ? 1 : own[k]);
  }
}

void Towers::save(io::Hdf5Writer& file) const {
  file.write_root_list<float>("lambda", all.front().similarity->lambda);
  if (are_several()) file.write_root_rows<float>("shares", shares);
  for (const Tower& tower : all) {
    tower.encoder->save(file);
    if (tower.relations) tower.relations->save(file);
  }
}

void Towers::load(const io::Hdf5Reader& file, Range owned) {
  all.front().similarity->lambda = file.read_list<float>("lambda");
  if (are_several()) file.read_rows<float>("shares", 0, shares);
  for (const Tower& tower : all) {
    tower.encoder->load(file, owned);
    if (tower.relations) tower.relations->load(file);
  }
  refresh();
}

}  // namespace krein
