"""Threads, signals and forks."""

import os
import signal
import socket
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
import truewheel
from conftest import GOOD, LATER, TAMPERED, write_wheel

on_unix = pytest.mark.skipif(sys.platform == "win32", reason="it needs fork or POSIX signals")


def test_the_gil_is_released():
    """The call cannot end until this thread has served its wheel."""
    with socket.create_server(("127.0.0.1", 0)) as listener, ThreadPoolExecutor() as pool:
        report = pool.submit(truewheel.verify, f"http://127.0.0.1:{listener.getsockname()[1]}/{GOOD.name}")
        with listener.accept()[0] as connection:
            connection.recv(10_000)
            body = GOOD.read_bytes()
            connection.sendall(b"HTTP/1.1 200 OK\r\nContent-Length: %d\r\n\r\n%s" % (len(body), body))
            assert report.result().passed


INTERRUPTED = """
import sys, threading, time, os, signal, truewheel
signal.signal(signal.SIGINT, signal.default_int_handler)
threading.Timer(0.5, os.kill, (os.getpid(), signal.SIGINT)).start()
try:
    truewheel.verify_all(*[sys.argv[1]] * 20_000)
except KeyboardInterrupt:
    before = time.process_time()
    time.sleep(1)
    print("idle" if time.process_time() - before < 0.3 else "busy", truewheel.verify(sys.argv[1]).outcome)
"""


@on_unix
def test_ctrl_c_stops_the_work(tmp_path):
    """Left alone it would hash 2 TB."""
    wheel = write_wheel(tmp_path, "large", "1", {"large.bin": bytes(100 << 20)})
    done = subprocess.run([sys.executable, "-c", INTERRUPTED, wheel], capture_output=True, text=True, timeout=120)
    assert done.stdout == "idle passed\n", done.stderr


@on_unix
@pytest.mark.filterwarnings("ignore:.*multi-threaded:DeprecationWarning")
def test_it_works_after_a_fork_in_the_middle_of_other_calls():
    is_done = threading.Event()

    def keep_busy():
        while not is_done.is_set():
            truewheel.diff(GOOD, LATER)

    with ThreadPoolExecutor() as pool:
        busy = pool.submit(keep_busy)
        try:
            for _ in range(20):
                if (child := os.fork()) == 0:
                    signal.alarm(60)
                    try:
                        os._exit(int(truewheel.verify(TAMPERED).passed or not truewheel.diff(GOOD, LATER).alerts))
                    finally:
                        os._exit(1)
                assert os.waitpid(child, 0)[1] == 0
        finally:
            is_done.set()
        busy.result()
