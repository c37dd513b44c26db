// Package syscall has the errors, signals and file calls of Linux on amd64. It has no raw system
// calls, and nothing for other processes or the network.
package syscall

import (
	"internal/environment"
	"internal/exit"
	"internal/text"
	"strconv"
)

//go:gort host process_id
func Getpid() (pid int)

//go:gort host parent_id
func Getppid() (ppid int)

//go:gort host user_id
func Getuid() (uid int)

//go:gort host effective_user_id
func Geteuid() (euid int)

//go:gort host group_id
func Getgid() (gid int)

//go:gort host effective_group_id
func Getegid() (egid int)

//go:gort host page_size
func Getpagesize() int

//go:gort host group_ids
func groupIDs(ids []int) int

func Getgroups() (gids []int, err error) {
	for {
		count, err := counted(groupIDs(gids))
		if count <= len(gids) {
			return gids[:max(count, 0)], err
		}
		gids = make([]int, count)
	}
}

func Exit(code int) { exit.Now(code) }

func Environ() []string                            { return environment.All() }
func Clearenv()                                    { environment.Clear() }
func Getenv(key string) (value string, found bool) { return environment.Lookup(key) }

func Setenv(key, value string) error {
	if key == "" || text.Has(key, '=') || text.Has(key, 0) || text.Has(value, 0) {
		return EINVAL
	}
	environment.Set(key, value)
	return nil
}

func Unsetenv(key string) error {
	environment.Unset(key)
	return nil
}

type Signal int

const (
	SIGHUP Signal = iota + 1
	SIGINT
	SIGQUIT
	SIGILL
	SIGTRAP
	SIGABRT
	SIGBUS
	SIGFPE
	SIGKILL
	SIGUSR1
	SIGSEGV
	SIGUSR2
	SIGPIPE
	SIGALRM
	SIGTERM
	SIGSTKFLT
	SIGCHLD
	SIGCONT
	SIGSTOP
	SIGTSTP
	SIGTTIN
	SIGTTOU
	SIGURG
	SIGXCPU
	SIGXFSZ
	SIGVTALRM
	SIGPROF
	SIGWINCH
	SIGIO
	SIGPWR
	SIGSYS

	SIGIOT, SIGCLD, SIGPOLL, SIGUNUSED = SIGABRT, SIGCHLD, SIGIO, SIGSYS
)

// What the C library calls them, from SIGHUP on.
const signalNames = "hangup,interrupt,quit,illegal instruction,trace/breakpoint trap,aborted,bus error," +
	"floating point exception,killed,user defined signal 1,segmentation fault,user defined signal 2,broken pipe," +
	"alarm clock,terminated,stack fault,child exited,continued,stopped (signal),stopped,stopped (tty input)," +
	"stopped (tty output),urgent I/O condition,CPU time limit exceeded,file size limit exceeded," +
	"virtual timer expired,profiling timer expired,window changed,I/O possible,power failure,bad system call,"

func (s Signal) Signal() {}

func (s Signal) String() string {
	if s < SIGHUP || s > SIGSYS {
		return "signal " + strconv.Itoa(int(s))
	}
	rest := signalNames
	for range s - SIGHUP {
		rest = rest[text.IndexByte(rest, ',')+1:]
	}
	return rest[:text.IndexByte(rest, ',')]
}
