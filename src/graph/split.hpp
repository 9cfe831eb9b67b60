#pragma once

#include <string>

#include "graph/arcs.hpp"
#include "graph/dataset.hpp"

namespace krein {

struct SplitSpec {
  std::string kind = "none";  ///< none, edges, nodes or time
  Index seed = 0;
  double valid = 0;  ///< shares of the nodes or edges
  double test = 0;
  bool has_roles = false;  ///< whether a file has set the nodes' roles already
};

/// Gives the spec's shares of the nodes those roles, and leaves the edges alone.
void draw_node_roles(const SplitSpec& spec, Dataset& dataset);

/// Moves the validation and test edges out of the dataset, and balances the ranks by the edges that remain. The choice
/// does not depend on the number of ranks.
///
///   nodes  sets their roles, unless a file did; an edge takes the later role of its two ends
///   edges  leaves each node at least one edge in each direction in which it had one
///   time   tests on the edges that began last, and validates on those before; equal times stay together
///
/// The edges of `dataset.listed` are held out whatever the kind, and under `edges` and `time` stand in place of that
/// role's share. Under `time`, an edge that recurs in a period that is held out has the age of its first time.
///
/// Where there are relations, triples stand for edges, and each draws its own lot; `edges` and `tail_types` are then
/// those of the triples that remain. A pin holds all the graph's triples between its ends, listed or not.
///
/// No `pinned` edge is held out, nor a node at either end of one. Any rank may pass any, an undirected one both ways.
/// Those that made no difference are dropped from the list.
HeldOut split_dataset(const Comm& comm, const SplitSpec& spec, Dataset& dataset, Buffer<Arc>* pinned = nullptr);

/// Gives the validation edges and nodes back to the training. Not collective.
void rejoin(Dataset& dataset, HeldOut& held);

}  // namespace krein
