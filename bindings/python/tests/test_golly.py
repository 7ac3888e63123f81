"""`import golly` with no vastlife command. The calls themselves are held to Golly's window by the command's tests."""

import io
import signal

import numpy
import pytest

import golly as g


def test_lists_may_be_tuples_and_arrays_and_several_results_are_a_tuple():
    g.new("")
    g.setrule("B3/S23")
    g.putcells(numpy.array([0, 0, 1, 0, 2, 0]), numpy.int32(5), 0)
    g.run(1)
    assert g.getcells((0, -5, 10, 10)) == [6, -1, 6, 0, 6, 1]
    assert g.getpos() == ("0", "0") and g.empty() is False


def test_errors_and_exit_are_gollys_and_leave_the_module_working():
    g.new("")
    with pytest.raises(RuntimeError, match="cut error: no selection"):
        g.cut()
    with pytest.raises(SystemExit, match="no good"):
        g.exit("no good")
    with pytest.raises(AttributeError, match="no call nothing"):
        g.nothing()
    assert g.getpop() == "0"


def test_messages_and_questions_use_pythons_streams(capsys, monkeypatch):
    monkeypatch.setattr("sys.stdin", io.StringIO("12\n\n"))
    g.show("hello")
    assert (g.getstring("Size?"), g.getstring("Rule?", "Life")) == ("12", "Life")
    assert capsys.readouterr().out == "hello\nSize? Rule? [Life] "
    with pytest.raises(RuntimeError, match="no answer"):
        g.getstring("More?")


def test_ctrl_c_ends_a_long_call():
    old = signal.signal(signal.SIGALRM, signal.default_int_handler)
    signal.setitimer(signal.ITIMER_REAL, 0.2)
    with pytest.raises(KeyboardInterrupt):
        g.sleep(500_000)
    signal.signal(signal.SIGALRM, old)
    assert g.numlayers() == 1
