#include "comm/route.hpp"

#include <mpi.h>

#include "core/error.hpp"
#include "core/random.hpp"
#include "support/world.hpp"

namespace krein::test {
namespace {

/// Splits every message into pieces of 12 bytes, as a message beyond 2^31 would be.
Comm with_tiny_messages() { return world().is_alone() ? Comm() : Comm(MPI_Comm_c2f(MPI_COMM_WORLD), 12); }

TEST_CASE("every question gets its own answer, whatever the message limit") {
  for (const Comm& comm : {world(), with_tiny_messages()}) {
    Random random(comm.rank());
    std::vector<Index> questions(comm.rank() == 1 ? 0 : 200);
    for (Index& question : questions) question = random.below(1000);
    const auto owner = [&](Index question) { return static_cast<int>(question % comm.size()); };
    const auto answers = ask(comm, questions, owner, [&](Index question) { return (question * 10) + comm.rank(); });
    REQUIRE(answers.size() == questions.size());
    for (size_t i = 0; i < questions.size(); ++i) CHECK(answers[i] == (questions[i] * 10) + owner(questions[i]));
  }
}

TEST_CASE("ragged rows arrive whole and in rank order") {
  const Comm comm = with_tiny_messages();
  Route route(comm);
  route.plan(comm.size(), [](Index i) { return i; });
  SparseRows rows;
  for (int to = 0; to < comm.size(); ++to) {
    for (int i = 0; i < 5 * comm.rank(); ++i) rows.add(to, static_cast<float>(i));
    rows.end_row();
  }
  SparseRows arrivals;
  route.send_rows(rows, arrivals);
  REQUIRE(arrivals.rows() == comm.size());
  for (int from = 0; from < comm.size(); ++from) {
    REQUIRE(arrivals.degree(from) == 5 * from);
    for (int i = 0; i < 5 * from; ++i) {
      CHECK(arrivals.row(from)[i] == comm.rank());
      CHECK(arrivals.value(arrivals.offsets[from] + i) == i);
    }
  }
}

TEST_CASE("summing slices and sharing them is an allreduce") {
  const Comm comm = with_tiny_messages();
  std::vector<float> values(7 * comm.size() * (comm.size() + 1) / 2);
  for (size_t i = 0; i < values.size(); ++i) values[i] = static_cast<float>(i * (comm.rank() + 1));
  std::vector<float> expected = values;
  comm.all_reduce(std::span(expected));
  const std::vector<Index> offsets = comm.offsets(Index{7} * (comm.rank() + 1));
  comm.sum_slices(values, offsets);
  comm.share_slices(std::span(values), offsets);
  CHECK(values == expected);
  CHECK(values[1] == comm.size() * (comm.size() + 1) / 2);
}

TEST_CASE("all ranks hear the lowest failing rank's message") {
  const int first = world().size() / 2;
  const std::string message = failure_of([&] {
    world().agree([&] {
      if (world().rank() >= first) fail("rank {}", world().rank());
    });
  });
  CHECK(message == fmt::format("rank {}", first));
}

}  // namespace
}  // namespace krein::test
