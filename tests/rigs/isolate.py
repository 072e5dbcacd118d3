"""The first process of a test's namespaces: `isolate.py CHANNEL PORT COMMAND...`.

It brings up the loopback interface, which is the only one there, and hands the test a socket that
listens on it. Then it runs the command, and waits for the detached workers that it left behind.
"""

import fcntl
import os
import signal
import socket
import struct
import subprocess
import sys
import threading

SET_INTERFACE_FLAGS = 0x8914
UP = 1
WORKERS_SECONDS = 180


def main(channel, port, *command):
    if [name for _, name in socket.if_nameindex() if name.startswith(("eth", "en", "wl"))]:
        sys.exit("This is not a loopback-only network namespace.")
    test = socket.socket(fileno=int(channel))
    with socket.socket() as listener:
        fcntl.ioctl(listener, SET_INTERFACE_FLAGS, struct.pack("16sH22x", b"lo", UP))
        listener.bind(("127.0.0.1", int(port)))
        listener.listen(64)
        socket.send_fds(test, [b"."], [listener.fileno()])
    # When the first process ends, all others do. So nothing outlives a test that is killed.
    threading.Thread(target=lambda: (test.recv(1), os._exit(1)), daemon=True).start()
    status = subprocess.call(command)
    signal.signal(signal.SIGALRM, lambda *_: sys.exit("A process outlived the command."))
    signal.alarm(WORKERS_SECONDS)
    try:
        while True:
            os.wait()
    except ChildProcessError:
        sys.exit(status)


if __name__ == "__main__":
    main(*sys.argv[1:])
