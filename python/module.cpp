// The module xsim._core: the library's calls, as they are. python/xsim/_core.pyi has its types.
#include <pybind11/pybind11.h>
#include <pybind11/stl.h>

#include "sim/api/program_call.hpp"

namespace py = pybind11;

PYBIND11_MODULE(_core, module) {
  using xsim::ProgramCall;
  namespace protocol = xsim::protocol;
  using protocol::Reply;

  module.attr("WARNING") = py::bytes(protocol::warning);
  module.attr("FAILED_CHECK") = static_cast<int>(protocol::failed_check);
  module.attr("BAD_INPUT") = static_cast<int>(protocol::bad_input);
  module.attr("INTERNAL_ERROR") = static_cast<int>(protocol::internal_error);

  // Texts are bytes, since a file's name or a binary trace need not be UTF-8.
  const auto bytes_of = [](std::string Reply::*member) {
    return [member](const Reply& reply) { return py::bytes(reply.*member); };
  };
  py::class_<Reply>(module, "Reply")
      .def_readonly("exit_code", &Reply::exit_code)
      .def_property_readonly("error", bytes_of(&Reply::error))
      .def_property_readonly("text", bytes_of(&Reply::text))
      .def_property_readonly("json", bytes_of(&Reply::json))
      .def_property_readonly("csv", bytes_of(&Reply::csv))
      .def_property_readonly("page_kind", bytes_of(&Reply::page_kind))
      .def(py::pickle(
          [](const Reply& reply) {
            py::list parts;
            for (const std::string& part : reply.message()) parts.append(py::bytes(part));
            return parts;
          },
          [](const py::list& parts) { return Reply::from(parts.cast<xsim::SocketMessage>()); }));

  // None of these waits for a simulation, so they keep the GIL. The caller polls `fileno`.
  py::class_<ProgramCall>(module, "Call")
      .def_static("command", &ProgramCall::command)
      .def_static("page", &ProgramCall::page)
      .def("fileno", &ProgramCall::socket)
      .def("receive",
           [](ProgramCall& call) -> py::object {
             const auto event = call.receive();
             if (!event) return py::none();
             return py::make_tuple(py::bytes(event->first), py::bytes(event->second));
           })
      .def("cancel", &ProgramCall::cancel)
      .def_readonly("reply", &ProgramCall::reply, py::return_value_policy::copy);
}
