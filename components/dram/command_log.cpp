#include "components/dram/command_log.hpp"

#include <fmt/format.h>

#include <ostream>

namespace xsim {

CommandLog::CommandLog(std::ostream& out) : out_(&out) {
  out << "cycle,channel,command,rank,bank_group,bank,row,column\n";
}

std::size_t CommandLog::add_channel() {
  booked_.emplace_back();
  return booked_.size() - 1;
}

void CommandLog::add(std::size_t channel, Cycles now, Cycles cycle, const Record& record) {
  booked_[channel].add(cycle, record);
  write_due(channel, now);
}

void CommandLog::flush() {
  for (std::size_t channel = 0; channel < booked_.size(); ++channel) write_due(channel, never - 1);
}

void CommandLog::write_due(std::size_t channel, Cycles until) {
  Agenda<Record>& booked = booked_[channel];
  while (booked.next_due() <= until) {
    const Cycles cycle = booked.next_due();
    const Record record = booked.pop();
    line_.clear();
    fmt::format_to(std::back_inserter(line_), "{},{},{}", cycle, channel, record.command);
    for (const Count field :
         {record.rank, record.bank_group, record.bank, record.row, record.column}) {
      line_ += ',';
      if (field >= 0) line_ += fmt::format_int(field).c_str();
    }
    line_ += '\n';
    *out_ << line_;
  }
}

}  // namespace xsim
