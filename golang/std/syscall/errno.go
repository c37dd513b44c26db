package syscall

import (
	"errors"
	"internal/text"
	"io/fs"
	"strconv"
)

type Errno uintptr

//go:gort host error_text
func errorText(buffer []byte, number int32) int

func (e Errno) Error() string {
	if e < EPERM || e > ERFKILL {
		return "errno " + strconv.Itoa(int(e))
	}
	return text.Fetch(func(buffer []byte) int { return errorText(buffer, int32(e)) })
}

func (e Errno) Is(target error) bool {
	switch e {
	case EPERM, EACCES:
		return target == fs.ErrPermission
	case ENOENT:
		return target == fs.ErrNotExist
	case EEXIST, ENOTEMPTY:
		return target == fs.ErrExist
	case ENOSYS, ENOTSUP:
		return target == errors.ErrUnsupported
	}
	return false
}

func (e Errno) Timeout() bool   { return e == EAGAIN || e == ETIMEDOUT }
func (e Errno) Temporary() bool { return e.Timeout() || e == EINTR || e == EMFILE || e == ENFILE }

const (
	EPERM, ENOENT, ESRCH, EINTR, EIO Errno = 1, 2, 3, 4, 5

	ENXIO, E2BIG, ENOEXEC, EBADF, ECHILD Errno = 6, 7, 8, 9, 10

	EAGAIN, EWOULDBLOCK, ENOMEM, EACCES, EFAULT Errno = 11, 11, 12, 13, 14

	ENOTBLK, EBUSY, EEXIST, EXDEV, ENODEV Errno = 15, 16, 17, 18, 19

	ENOTDIR, EISDIR, EINVAL, ENFILE, EMFILE Errno = 20, 21, 22, 23, 24

	ENOTTY, ETXTBSY, EFBIG, ENOSPC, ESPIPE Errno = 25, 26, 27, 28, 29

	EROFS, EMLINK, EPIPE, EDOM, ERANGE Errno = 30, 31, 32, 33, 34

	EDEADLK, EDEADLOCK, ENAMETOOLONG, ENOLCK, ENOSYS Errno = 35, 35, 36, 37, 38

	ENOTEMPTY, ELOOP, ENOMSG, EIDRM, ECHRNG Errno = 39, 40, 42, 43, 44

	EL2NSYNC, EL3HLT, EL3RST, ELNRNG, EUNATCH Errno = 45, 46, 47, 48, 49

	ENOCSI, EL2HLT, EBADE, EBADR, EXFULL Errno = 50, 51, 52, 53, 54

	ENOANO, EBADRQC, EBADSLT, EBFONT, ENOSTR Errno = 55, 56, 57, 59, 60

	ENODATA, ETIME, ENOSR, ENONET, ENOPKG Errno = 61, 62, 63, 64, 65

	EREMOTE, ENOLINK, EADV, ESRMNT, ECOMM Errno = 66, 67, 68, 69, 70

	EPROTO, EMULTIHOP, EDOTDOT, EBADMSG, EOVERFLOW Errno = 71, 72, 73, 74, 75

	ENOTUNIQ, EBADFD, EREMCHG, ELIBACC, ELIBBAD Errno = 76, 77, 78, 79, 80

	ELIBSCN, ELIBMAX, ELIBEXEC, EILSEQ, ERESTART Errno = 81, 82, 83, 84, 85

	ESTRPIPE, EUSERS, ENOTSOCK, EDESTADDRREQ, EMSGSIZE Errno = 86, 87, 88, 89, 90

	EPROTOTYPE, ENOPROTOOPT, EPROTONOSUPPORT, ESOCKTNOSUPPORT, ENOTSUP Errno = 91, 92, 93, 94, 95

	EOPNOTSUPP, EPFNOSUPPORT, EAFNOSUPPORT, EADDRINUSE, EADDRNOTAVAIL Errno = 95, 96, 97, 98, 99

	ENETDOWN, ENETUNREACH, ENETRESET, ECONNABORTED, ECONNRESET Errno = 100, 101, 102, 103, 104

	ENOBUFS, EISCONN, ENOTCONN, ESHUTDOWN, ETOOMANYREFS Errno = 105, 106, 107, 108, 109

	ETIMEDOUT, ECONNREFUSED, EHOSTDOWN, EHOSTUNREACH, EALREADY Errno = 110, 111, 112, 113, 114

	EINPROGRESS, ESTALE, EUCLEAN, ENOTNAM, ENAVAIL Errno = 115, 116, 117, 118, 119

	EISNAM, EREMOTEIO, EDQUOT, ENOMEDIUM, EMEDIUMTYPE Errno = 120, 121, 122, 123, 124

	ECANCELED, ENOKEY, EKEYEXPIRED, EKEYREVOKED, EKEYREJECTED Errno = 125, 126, 127, 128, 129

	EOWNERDEAD, ENOTRECOVERABLE, ERFKILL Errno = 130, 131, 132
)
