#include "core/error.hpp"
#include "io/file.hpp"
#include "io/predictions.hpp"
#include "query/input.hpp"
#include "query/newcomers.hpp"
#include "query/relations.hpp"
#include "query/results.hpp"
#include "query/verbs.hpp"
#include "run/export.hpp"

namespace krein::query {

ExportTarget export_target(const ServedModel& served, const ExportRequest& request) {
  ExportTarget target(served.comm, request.out, request.format);
  if (target.is_for_search()) {
    target.relation = asked_relation(served.model, request.relation, request.side);
  } else if (!request.relation.empty()) {
    fail("--relation is for --format mips; the hdf5 format has the weights of all relations");
  }
  if (!request.side.empty() && !target.relation) fail("--side needs --format mips and a run with relations");
  return target;
}

EmbedResult embed(const ServedModel& served, const EmbedRequest& request) {
  const Comm& comm = served.comm;
  const Model& model = served.model;
  std::optional<ExportTarget> target;
  if (!request.file.out.empty()) target = export_target(served, request.file);
  const Path& predictions = request.predictions;
  if ((request.labels || !predictions.empty()) && model.classifier.classes.empty())
    fail("--predictions needs a model that was trained with loss.label_weight");
  comm.on_root([&] {
    if (predictions.empty()) return;
    io::require_absent(predictions);
    if (target && weakly_canonical(absolute(predictions)) == weakly_canonical(absolute(request.file.out)))
      fail("--predictions and --out name the same file");
  });

  NewNodes found = read_new_nodes(served, request.nodes);
  if ((target || !predictions.empty()) && !has_ids(found)) fail("a file of new nodes needs their ids");
  if (target) target->write(model, found.nodes, found.outputs);
  if (!predictions.empty()) io::write_predictions(comm, predictions, found.nodes, model.predict(found.outputs));
  found = in_given_order(comm, request.nodes, std::move(found));
  LabelScores labels = request.labels ? published(model.predict(found.outputs)) : LabelScores();
  return {owned(std::move(found.nodes.ids)), published(*model.similarity, std::move(found.outputs)), std::move(labels)};
}

}  // namespace krein::query
