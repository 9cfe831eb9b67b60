#pragma once

#include <numeric>

#include "comm/comm.hpp"
#include "core/passes.hpp"

namespace krein {

/// `ask` for the inner loop: many small requests go to other ranks and their answers come back, and all threads share
/// the sorting at both ends. It keeps its memory. All calls are collective.
template <class Request, class Answer>
class Poll {
 public:
  /// The rank of an item that has nothing to ask.
  static constexpr int kNobody = -1;

  explicit Poll(Comm comm) : comm_(std::move(comm)), sent_(comm_.size() + 1), arrived_(comm_.size() + 1) {}

  /// Sends `request_of(item)` to `rank_of(item)`, and returns the requests that this rank is to answer.
  template <class RankOf, class RequestOf>
  std::span<const Request> send(Index items, const RankOf& rank_of, const RequestOf& request_of) {
    places_.resize(items);
    cursors_.resize_aligned(shares_for(items), comm_.size());
    cursors_.fill(0);
    in_shares(items, [&](Range mine, int share) {
      for (Index item = mine.begin; item < mine.end; ++item) {
        places_[item] = rank_of(item);
        if (places_[item] != kNobody) ++cursors_(share, places_[item]);
      }
    });
    count();
    in_shares(items, [&](Range mine, int share) {
      for (Index item = mine.begin; item < mine.end; ++item) {
        if (places_[item] == kNobody) continue;
        places_[item] = cursors_(share, places_[item])++;
        outgoing_[places_[item]] = request_of(item);
      }
    });
    move(outgoing_, sent_, requests_, arrived_);
    return requests_;
  }

  /// One for each of those, to be filled in.
  std::span<Answer> answers() { return answers_; }

  /// Sends them back, and calls `take(item, answer)` for each item that asked.
  template <class Take>
  void reply(const Take& take) {
    move(answers_, arrived_, replies_, sent_);
    each_item(std::ssize(places_), [&](Index item) {
      if (places_[item] != kNobody) take(item, replies_[places_[item]]);
    });
  }

  /// All three, where `answer_to(request)` needs no other rank.
  template <class RankOf, class RequestOf, class AnswerTo, class Take>
  void ask(Index items, const RankOf& rank_of, const RequestOf& request_of, const AnswerTo& answer_to,
           const Take& take) {
    send(items, rank_of, request_of);
    each_item(std::ssize(requests_), [&](Index i) { answers_[i] = answer_to(requests_[i]); });
    reply(take);
  }

 private:
  using Starts = std::vector<Index>;  ///< of each rank's group, and the total

  /// Turns each share's counts into the places where it writes.
  void count() {
    std::vector<Index> counts(comm_.size());
    for (int rank = 0; rank < comm_.size(); ++rank) {
      for (Index share = 0; share < cursors_.rows; ++share)
        counts[rank] += std::exchange(cursors_(share, rank), sent_[rank] + counts[rank]);
      sent_[rank + 1] = sent_[rank] + counts[rank];
    }
    comm_.all_to_all(counts, std::span(arrived_).subspan(1));
    std::partial_sum(arrived_.begin(), arrived_.end(), arrived_.begin());
    outgoing_.resize(sent_.back());
    replies_.resize(sent_.back());
    requests_.resize(arrived_.back());
    answers_.resize(arrived_.back());
  }

  template <class T>
  void move(const Buffer<T>& out, const Starts& to, Buffer<T>& in, const Starts& from) const {
    comm_.transfer(
        [&](int r) { return std::as_bytes(std::span(out).subspan(to[r], to[r + 1] - to[r])); },
        [&](int r) { return std::as_writable_bytes(std::span(in).subspan(from[r], from[r + 1] - from[r])); });
  }

  Comm comm_;
  Buffer<Index> places_;   ///< of each item among those sent
  Matrix<Index> cursors_;  ///< shares by ranks
  Starts sent_;
  Starts arrived_;
  Buffer<Request> outgoing_;
  Buffer<Request> requests_;
  Buffer<Answer> answers_;
  Buffer<Answer> replies_;
};

}  // namespace krein
