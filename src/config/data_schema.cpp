// The settings that say what to read, and how.
#include "config/field.hpp"
#include "io/formats.hpp"

namespace krein::config {

std::vector<Field> data_fields(DataSettings& s) {
  // clang-format off
  return {
    {"data.edges", &s.edges, "", {},
     "The edges.", kFree},
    {"data.features", &s.features, "", {},
     "A row of features for each node.", kFree},
    {"data.labels", &s.labels, "", {},
     "Rows of id and label. On their own they never change the vectors.", kFree},
    {"data.nodes", &s.nodes, "", {},
     "A list of ids that are nodes even without an edge.", kFree},
    {"data.directed", &s.directed, "auto", {},
     "Whether an edge points from its first node to its second. Auto: only if the file says so."},
    {"data.bipartite", &s.bipartite, "auto", {},
     "Whether the two columns are separate id spaces, such as users and items. Auto: only if the file says so."},
    {"data.ancestors", &s.ancestors, "false", {},
     "For a taxonomy of rows of child and parent: whether each node is linked to all its ancestors. Implies directed."},
    {"data.weighted", &s.weighted, "auto", {},
     "Whether edges have weights. Auto: if the file has a third column, or values named weight."},
    {"data.count_repeats", &s.count_repeats, "false", {},
     "Whether an edge without a weight weighs as many times as it is listed."},
    {"data.time", &s.time, "", {},
     "The column of the edges' times, by name or by number from 1: numbers, or ISO dates, which count in days."},
    {"data.scaling", &s.scaling, "auto", one_of({"none", "standardize", "log", "tfidf", "unit"}),
     "How features are scaled, as fitted on the training nodes. Auto: `standardize` if dense, `log` if sparse and large."},
    {"data.format", &s.format, "auto", one_of(io::edge_format_names()),
     "The format of the edges. Auto: by their first bytes and their extension."},
    {"data.columns", &s.columns, "", {},
     "The columns of source, target and, if any, weight, by name or by number from 1."},
    {"data.header", &s.header, "auto", {},
     "Whether the edges have a header. Auto: if a row holds usual names, or is text above numbers."},
    {"data.delimiter", &s.delimiter, "auto", one_of({"tab", "semicolon", "comma", "bar", "space"}),
     "What separates the columns of the edges."},
    {"data.decimal", &s.decimal, "auto", one_of({"point", "comma"}),
     "The decimal mark of weights and features."},
    {"data.comments", &s.comments, "auto", {},
     "Whether lines that start with # or % are comments. Auto: unless they could be rows."},
    {"data.feature_format", &s.feature_format, "auto", one_of(io::feature_format_names()),
     "The format of the features. Auto: by their first bytes and their extension."},
    {"data.feature_ids", &s.feature_ids, "auto", {},
     "The column of ids in a table of features, or `none` if row i is node i."},
    {"data.feature_columns", &s.feature_columns, "", {},
     "The features to keep: names, numbers from 1, and ranges such as 2-10."},
    {"data.feature_header", &s.feature_header, "auto", {},
     "Whether a table of features has a header."},
    {"data.feature_side", &s.feature_side, "auto", one_of({"source", "target"}),
     "The side of a bipartite graph that the features are about. Auto: each id says so, or is on one side only."},
    {"data.first_row", &s.first_row, "auto", between(0, 1e15),
     "The id of the first row of features that have no ids. Auto: 0, or 1 in Matrix Market."},
    {"data.first_index", &s.first_index, "auto", between(0, 1),
     "The index of the first feature in `index:value` rows. Auto: 1, unless the file has an index 0."},
    {"data.missing_features", &s.missing_features, "0.1", between(0, 1),
     "The share of the nodes that may lack a row of features. A side of a bipartite graph may lack them all.", kFree},
    {"data.label_columns", &s.label_columns, "", {},
     "The columns of id and label, by name or by number from 1."},
    {"data.label_header", &s.label_header, "auto", {},
     "Whether the labels have a header."},
    {"data.label_side", &s.label_side, "auto", one_of({"source", "target"}),
     "The side of a bipartite graph that the labels are about."},
  };
  // clang-format on
}

}  // namespace krein::config
