"""Every address that a tree of processes binds, connects or sends to, from strace.

Sampling the socket table would miss short connections, and a preloaded library would miss SeaweedFS,
which is written in Go. A name lookup shows as a connection to port 53.
"""

import ipaddress
import re
from dataclasses import dataclass

CALLS = "bind,listen,connect,sendto,sendmsg,sendmmsg"
_ADDRESS = re.compile(
    r"^(?P<pid>\d+)(?:<(?P<program>.*?)>)? +(?P<call>\w+)\((?P<socket>\d+)"
    r'(?:.*?sin6?_port=htons\((?P<port>\d+)\),.*?(?:inet_addr\(|inet_pton\(AF_INET6, )"(?P<host>[^"]+)")?'
)


def traced(command, log):
    """strace detaches (-DD), so the command's exit status and output are its own, and its children stay watched."""
    options = ["-DD", "--follow-forks", "--seccomp-bpf", "-qqq", "--signal=none", "--decode-pids=comm", "-s1"]
    return ["strace", *options, f"--trace={CALLS}", f"--output={log}", *map(str, command)]


@dataclass(frozen=True)
class Contact:
    program: str
    call: str
    host: str
    port: int

    @property
    def is_loopback(self):
        address = ipaddress.ip_address(self.host)
        return (getattr(address, "ipv4_mapped", None) or address).is_loopback


def contacts(lines):
    """A bind counts once the socket listens: libraries bind and close to find a free port."""
    found, bound = set(), {}
    for line in lines:
        if not (match := _ADDRESS.match(line)):
            continue
        by_thread, by_program = (match["pid"], match["socket"]), (match["program"], match["socket"])
        if match["call"] == "bind":
            bound[by_thread] = bound[by_program] = match["host"] and (match["host"], int(match["port"]))
        elif match["call"] == "listen":
            # Go may move to another thread between the two calls.
            if address := bound.pop(by_thread if by_thread in bound else by_program, None):
                found.add(Contact(match["program"], "listen", *address))
        elif match["host"]:
            found.add(Contact(match["program"], match["call"], match["host"], int(match["port"])))
    return found
