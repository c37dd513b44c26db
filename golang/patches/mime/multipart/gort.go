package multipart

import "net/textproto"

func readMIMEHeader(r *textproto.Reader, bytes, headers int64) (textproto.MIMEHeader, error) {
	return textproto.readMIMEHeader(r, bytes, headers)
}
