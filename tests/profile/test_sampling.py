"""perfstream-run --profile and perfstream-explain, on real programs."""

import os
import shutil
import tempfile
from pathlib import Path

import pytest

from explaining import RUN, blamed, causes, line_of, two_commits
from harness_support import commit, git, measured, private_directories, run
from support import BUILD, ROOT, need, rows, sh

__all__ = ["private_directories"]

PROGRAM = """#include <pthread.h>
#include <sys/wait.h>
#include <unistd.h>
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static __attribute__((noinline)) unsigned spin(unsigned steps) {
  volatile unsigned sum = 0;
  while (steps--) sum += steps;
  return sum;
}
static inline unsigned parse(void) {
  unsigned sum = spin(20000);
  return sum + 1;
}
static unsigned print(void) {
  /* HARMLESS */
  return spin(30000) + 2;
}
static void* work(void* unused) {
  unsigned sum = 0;
  for (int i = 0; i < STEPS; ++i) {
    sum += parse();
    sum += print();
  }
  return sum ? unused : &lock;
}
int main(void) {
  pthread_t thread;
  if (fork() != 0) return wait(0) < 0;
  pthread_create(&thread, 0, work, 0);
  return pthread_join(thread, 0);
}
"""
SLOWER = ("spin(20000)", "spin(120000)")
SLEEPS = ("  return sum + 1;", "  usleep(1500);\n  return sum + 1;")


def need_sampling(recorder=BUILD / "libexec/perfstream/perfstream-recorder"):
    if sh(f"{recorder} --probe", status=None).status != 0:
        need("a kernel that allows perf_event_open")


@pytest.fixture(autouse=True)
def sampling():
    need_sampling()


def build(flags="-O2 -g", steps=100, compiler="cc"):
    return f"--build '{compiler} {flags} -DSTEPS={steps} -pthread -o bench bench.c'"


@pytest.mark.parametrize("compiler, flags", [("cc", "-O2 -g"), ("cc", "-O0 -g -no-pie"),
                                             ("clang", "-O2 -g")])
def test_names_the_changed_line_in_a_thread_of_a_child(compiler, flags):
    need(compiler)
    two_commits("bench.c", PROGRAM, *SLOWER)
    stream = sh(f"{RUN} --profile {build(flags, 300, compiler)}").stream
    first = causes(stream)[0]
    assert (first["function"], first["file"], first["line"]) == (
        "parse", "bench.c", str(line_of("bench.c", SLOWER[1])))
    assert blamed(stream) == ["parse"]
    # The profiled runs are not among the timed ones.
    assert len(measured(stream)) == 4
    folded = sh("perfstream-profile --format folded --label version=HEAD", stream).out
    assert "work;parse;spin " in folded


def test_a_new_sleep_is_blamed_and_those_who_wait_for_it_are_not():
    two_commits("bench.c", PROGRAM, *SLEEPS)
    stream = sh(f"{RUN} --profile {build()}").stream
    assert blamed(stream) == ["parse"]
    assert "spent in usleep" in sh("perfstream-explain --format text", stream).out


@pytest.mark.parametrize("change", [SLOWER, SLEEPS])
def test_works_without_privileges(change):
    with tempfile.TemporaryDirectory(dir="/tmp") as home:
        for program in ("bin/perfstream-run", "libexec/perfstream/perfstream-stopwatch",
                        "libexec/perfstream/perfstream-recorder"):
            Path(home, program).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(BUILD / program, Path(home, program))
        two_commits("bench.c", PROGRAM, *change)
        shutil.copytree(".", f"{home}/project")
        become = ""
        if os.getuid() == 0:
            sh(f"chown -R nobody {home}")
            become = "setpriv --reuid nobody --regid nogroup --clear-groups"
        need_sampling(f"{become} {home}/libexec/perfstream/perfstream-recorder")
        stream = sh(f"cd {home}/project; {become} {home}/bin/{RUN} --profile {build(steps=200)}",
                    env=dict.fromkeys(["HOME", "TMPDIR", "XDG_CACHE_HOME"], home)).stream
    assert blamed(stream) == ["parse"]


def test_cpp_templates_go_by_their_plain_names():
    two_commits("bench.cpp", """#include <algorithm>
        #include <numeric>
        #include <vector>
        namespace shop { namespace {
        template <typename T> struct Index {
          std::vector<T> keys;
          bool Has(const T& key) const {
            return std::binary_search(keys.begin(), keys.end(), key);
          }
        }; } }
        int main() {
          shop::Index<long> index{std::vector<long>(4000)};
          std::iota(index.keys.begin(), index.keys.end(), 0);
          int found = 0;  // HARMLESS
          for (long key = 0; key < 60000; ++key) found += index.Has(key % 5000);
          return found == 0;
        }""", "std::binary_search(keys.begin(), keys.end(), key)",
                "std::find(keys.begin(), keys.end(), key) != keys.end()")
    stream = sh(f"{RUN} --profile --build 'c++ -O2 -g -o bench bench.cpp'").stream
    assert blamed(stream) == ["shop::Index::Has"]
    assert "spent in std::find\n" in sh("perfstream-explain --format text", stream).out


def test_a_rename_is_no_cause():
    two_commits("bench.c", PROGRAM, "parse", "read_value")
    assert blamed(sh(f"{RUN} --profile {build(steps=300)}").stream) == []


def test_other_flags_are_named_and_no_line_is_blamed():
    commit("before", **{"bench.c": PROGRAM, "build.sh": "cc -O2 -g -DSTEPS=100 -o bench bench.c"})
    commit("after", **{"bench.c": PROGRAM.replace("HARMLESS", "harmless"),
                       "build.sh": "cc -O0 -g -DSTEPS=400 -o bench bench.c"})
    stream = sh(f"{RUN} --profile --build 'sh build.sh'").stream
    text = sh("perfstream-explain --format text", stream).out
    assert "flags differ: -O2 before, -O0 now" in text and "edits the build: build.sh" in text
    assert blamed(stream) == []


def test_without_debug_information_it_says_where_and_what_would_help():
    two_commits("bench.c", PROGRAM, *SLOWER)
    stream = sh(f"{RUN} --profile {build('-O2', 300)}").stream
    text = sh("perfstream-explain --format text", stream).out
    assert " in spin\n" in text and "needs -g" in text and blamed(stream) == []


REFUSING = """#include <errno.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>
int main(int count, char** words) {
  struct sock_filter steps[] = {BPF_STMT(BPF_LD | BPF_W | BPF_ABS, 0),
    BPF_JUMP(BPF_JMP | BPF_JEQ, SYS_perf_event_open, 0, 1),
    BPF_STMT(BPF_RET, SECCOMP_RET_ERRNO | EPERM), BPF_STMT(BPF_RET, SECCOMP_RET_ALLOW)};
  struct sock_fprog filter = {4, steps};
  prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
  return prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter) || execvp(words[1], words + 1);
}"""


def test_where_the_kernel_refuses_callgrind_serves_and_it_says_so():
    need("valgrind")
    two_commits("bench.c", PROGRAM, *SLOWER)
    sh("cc -x c -o .git/refusing -", REFUSING)
    done = sh(f".git/refusing {RUN} --profile {build('-O1 -fno-inline -g', 10)}")
    assert "refuses to sample (perf_event_open: Operation not permitted)" in done.err
    assert blamed(done.stream) == ["parse"]


def test_counted_instructions_keep_their_profile_and_extra_calls_go_to_the_caller():
    need("valgrind")
    two_commits("bench.c", PROGRAM, "i < STEPS", "i < 3 * STEPS")
    stream = sh(f"{RUN} --instructions {build('-O1 -fno-inline -g', 10)}").stream
    assert blamed(stream) == ["work"]


def test_only_slower_tests_are_profiled_if_asked():
    stream = run("""runs = 5
        profile = "slower"
        [[version]]
        name = "old"
        env = { PAUSE = "0.01" }
        [[version]]
        name = "new"
        env = { PAUSE = "0.3" }
        [[test]]
        name = "slower"
        command = "sleep $PAUSE"
        [[test]]
        name = "faster"
        command = "[ $VERSION_NAME = new ] || sleep 0.1"
        """).stream
    assert [result["test"] for result in measured(stream) if "profiles" in result] == ["slower"] * 2


def test_a_profile_that_fails_leaves_the_test_alone():
    done = run('[[test]]\nname = "t"\ncommand = "true"\nprofile_file = "never.pprof"')
    assert "'t' has no profile" in done.err and "never.pprof" in done.err
    assert {row["status"] for row in rows(done.stream)} == {"success"}


def test_bisect_explains_the_commit_that_it_finds():
    two_commits("bench.c", PROGRAM, *SLEEPS)
    guilty = git("git rev-parse HEAD")
    commit("later")
    report = sh(f"perfstream-bisect {build()} --command ./bench HEAD~2 HEAD").out
    assert guilty in report and "in parse, bench.c:12, which this change edits" in report


def test_the_example():
    text = sh(f"{ROOT}/examples/why/demo.sh", status=1).out
    assert "in append_row, table.c:13, which this change edits" in text
    assert "-  end += strlen(end);" in text and "+  end = text + strlen(text);" in text
