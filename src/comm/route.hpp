#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include "comm/comm.hpp"
#include "core/matrix.hpp"
#include "core/sparse.hpp"

namespace krein {

/// How rows move between ranks outside a step: each item goes to some rank, and an answer may come back the same way.
///
/// Items travel grouped by rank, in their own order within a group; `place(i)` is item i's row among those sent, and
/// so among the answers. They arrive in the order of the ranks that sent them. A route keeps its memory between plans.
class Route {
 public:
  explicit Route(Comm comm) : comm_(std::move(comm)), sent_(comm_.size() + 1), arrived_(comm_.size() + 1) {}

  template <class RankOf>
  void plan(Index items, const RankOf& rank_of) {
    places_.resize(items);
    for (Index i = 0; i < items; ++i) places_[i] = rank_of(i);
    plan_from_ranks();
  }

  const Comm& comm() const { return comm_; }
  Index place(Index item) const { return places_[item]; }
  Index sent() const { return sent_.back(); }
  Index arrived() const { return arrived_.back(); }

  /// Rows in the order of their places, to their ranks.
  template <class T>
  void send_rows(View<const T> rows, View<T> arrivals) const {
    move<T>(rows.flat(), sent_, arrivals.flat(), arrived_, rows.cols);
  }

  /// One row for each arrival, back to where it came from.
  template <class T>
  void reply_rows(View<const T> answers, View<T> replies) const {
    move<T>(answers.flat(), arrived_, replies.flat(), sent_, answers.cols);
  }

  /// Sends `item(i)` for each item.
  template <class T, class Item>
  void send(const Item& item, Buffer<T>& arrivals) {
    staged_.resize(places_.size() * sizeof(T));
    const View<T> grouped(reinterpret_cast<T*>(staged_.data()), sent(), 1);
    for (Index i = 0; i < sent(); ++i) grouped.data[places_[i]] = item(i);
    arrivals.resize(arrived());
    send_rows<T>(grouped, as_column(arrivals));
  }

  /// Sends the text `item(i)` for each item.
  template <class Item>
  Strings send_strings(const Item& item) const {
    Strings grouped;
    for (const Index i : items_by_place()) grouped.push_back(item(i));
    Strings arrivals;
    send_rows(grouped, arrivals);
    return arrivals;
  }

  /// Takes one answer for each arrival, and returns one for each item.
  template <class T>
  Buffer<T> reply(const Buffer<T>& answers) const {
    Buffer<T> replies(sent());
    reply_rows<T>(as_column(answers), as_column(replies));
    Buffer<T> by_item(sent());
    for (Index i = 0; i < sent(); ++i) by_item[i] = replies[places_[i]];
    return by_item;
  }

  Buffer<Index> items_by_place() const {
    Buffer<Index> items(places_.size());
    for (Index i = 0; i < sent(); ++i) items[places_[i]] = i;
    return items;
  }

  /// Rows of differing length, in the order of their places.
  void send_rows(const SparseRows& rows, SparseRows& arrivals) const { move(rows, sent_, arrivals, arrived_); }
  void reply_rows(const SparseRows& answers, SparseRows& replies) const { move(answers, arrived_, replies, sent_); }
  void send_rows(const Strings& rows, Strings& arrivals) const { move(rows, sent_, arrivals, arrived_); }
  void reply_rows(const Strings& answers, Strings& replies) const { move(answers, arrived_, replies, sent_); }

 private:
  using Offsets = std::vector<Index>;  ///< where each rank's group starts, and the total

  void plan_from_ranks();

  template <class T>
  void move(std::span<const T> out, const Offsets& to, std::span<T> in, const Offsets& from, Index width) const {
    comm_.transfer(
        [&](int r) { return std::as_bytes(out.subspan(to[r] * width, (to[r + 1] - to[r]) * width)); },
        [&](int r) { return std::as_writable_bytes(in.subspan(from[r] * width, (from[r + 1] - from[r]) * width)); });
  }
  void move(const SparseRows& out, const Offsets& to, SparseRows& in, const Offsets& from) const;
  void move(const Strings& out, const Offsets& to, Strings& in, const Offsets& from) const;

  /// Moves the lengths of ragged rows, and notes how their entries are grouped.
  void move_offsets(const Buffer<Index>& out, const Offsets& to, Buffer<Index>& in, const Offsets& from) const;

  Comm comm_;
  Buffer<Index> places_;
  Offsets sent_;
  Offsets arrived_;
  Buffer<std::byte> staged_;
  mutable Buffer<Index> lengths_;
  mutable Offsets entries_to_;
  mutable Offsets entries_from_;
};

/// Sends each item to `rank_of(item)` and returns what arrives here.
template <class List, class RankOf>
auto scatter(const Comm& comm, const List& items, const RankOf& rank_of) {
  Route route(comm);
  route.plan(std::ssize(items), [&](Index i) { return rank_of(items[i]); });
  Buffer<typename List::value_type> arrivals;
  route.send([&](Index i) { return items[i]; }, arrivals);
  return arrivals;
}

/// Has `rank_of(question)` compute `answer(question)`, and returns the answers in the order of the questions.
template <class List, class RankOf, class Answer>
auto ask(const Comm& comm, const List& questions, const RankOf& rank_of, const Answer& answer) {
  using Reply = decltype(answer(questions[0]));
  Route route(comm);
  route.plan(std::ssize(questions), [&](Index i) { return rank_of(questions[i]); });
  Buffer<typename List::value_type> asked;
  route.send([&](Index i) { return questions[i]; }, asked);
  Buffer<Reply> answers(asked.size());
  std::ranges::transform(asked, answers.begin(), answer);
  return route.reply(answers);
}

}  // namespace krein
