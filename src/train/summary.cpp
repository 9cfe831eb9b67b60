#include "train/summary.hpp"

#include <algorithm>

#include "core/footprint.hpp"
#include "core/log.hpp"

namespace krein {

void Summary::add_effort(const Comm& comm, const Effort& effort, const Plan& plan) {
  double stepping = 0;
  for (const auto& [name, spent] : {std::pair{"sample", effort.sample},
                                    {"compute", effort.compute},
                                    {"communicate", effort.traffic.transfer_seconds},
                                    {"wait", effort.traffic.wait_seconds}}) {
    stepping += (times[name] = comm.sum(spent) / comm.size()).get<double>();
  }
  times["validate"] = effort.validate;
  if (effort.steps == 0) return;
  Index samples = 0;
  for (const TowerSpec& tower : plan.towers) samples += tower.sampler.samples_per_step();
  row["edges_per_second"] = real(effort.steps * samples) / stepping;
  row["gflops"] = comm.sum(effort.flops) / stepping / 1e9;
  row["serial_share"] = comm.sum(effort.serial.value()) / comm.size();
  row["ranks"] = comm.size();
  row["bytes_per_step"] = comm.sum(effort.traffic.bytes_sent) / comm.size() / effort.steps;
}

void Summary::add_signature(const Similarity& similarity) {
  if (!similarity.learns_lambda) return;
  const auto positive = std::ranges::count_if(similarity.lambda, [](float weight) { return weight > 0; });
  const auto negative = std::ranges::count_if(similarity.lambda, [](float weight) { return weight < 0; });
  row["signature"] = {{"positive", positive}, {"negative", negative}};
  note("signature: {} positive and {} negative lambdas; negative ones link unlike nodes", positive, negative);
}

void Summary::log_times() const {
  std::string spent;
  for (const auto& [name, value] : times.items())
    spent += fmt::format("{}{} {}", spent.empty() ? "" : ", ", name, format_seconds(value.get<double>()));
  note("time: {}; {} sent a step by each rank", spent, format_bytes(row.value("bytes_per_step", 0.0)));
}

void log_warning(const Json& row) {
  if (row.contains("warning")) note("WARNING: {}", row.at("warning").get<std::string>());
}

}  // namespace krein
