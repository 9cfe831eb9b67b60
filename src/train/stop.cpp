#include "train/stop.hpp"

#include <atomic>

namespace krein {
namespace {

std::atomic<bool> is_requested = false;
std::atomic<int> unsaved = 0;

}  // namespace

void request_stop() { is_requested = true; }
bool take_stop_request() { return is_requested.exchange(false); }

UnsavedWork::UnsavedWork() { ++unsaved; }
UnsavedWork::~UnsavedWork() { --unsaved; }
bool UnsavedWork::exists() { return unsaved > 0; }

}  // namespace krein
