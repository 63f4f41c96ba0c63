#pragma once

#include <iosfwd>
#include <string>
#include <vector>

#include "components/common/containers.hpp"

namespace xsim {

/// Writes every DRAM command as a line of CSV. Each channel's lines are in the order of time.
class CommandLog {
 public:
  /// A field that the command does not have is -1.
  struct Record {
    const char* command = nullptr;
    Count rank = 0;
    Count bank_group = -1;
    Count bank = -1;
    Count row = -1;
    Count column = -1;
  };

  explicit CommandLog(std::ostream& out);

  /// Channels are numbered in the order in which they are added, across a memory's instances.
  std::size_t add_channel();
  /// Notes a command at `cycle`. No later call for this channel is for a cycle before `now`.
  void add(std::size_t channel, Cycles now, Cycles cycle, const Record& record);
  void flush();

 private:
  void write_due(std::size_t channel, Cycles until);

  std::ostream* out_;
  std::vector<Agenda<Record>> booked_;
  std::string line_;
};

}  // namespace xsim
