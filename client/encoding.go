package client

import (
	"fmt"
	"mime"
	"strings"

	"google.golang.org/protobuf/proto"

	"github.com/allot/allot/internal/wire/jsondoc"
	"github.com/allot/allot/internal/wire/mesosjson"
)

// An encoding is the media type of calls, replies and events.
type encoding string

const (
	protobufEncoding encoding = "application/x-protobuf"
	jsonEncoding     encoding = "application/json"
)

func encodingOf(contentType string) (encoding, error) {
	name, _, _ := mime.ParseMediaType(contentType)
	if found := encoding(name); found == protobufEncoding || found == jsonEncoding {
		return found, nil
	}
	return "", fmt.Errorf("its Content-Type is %.80q, and not %s or %s", contentType, protobufEncoding, jsonEncoding)
}

func (e encoding) encode(call proto.Message) ([]byte, error) {
	if e == protobufEncoding {
		return proto.Marshal(call)
	}
	data, skipped, err := mesosjson.Append(nil, call)
	if err == nil && len(skipped) > 0 {
		return nil, fmt.Errorf("JSON cannot hold %s, which this version of the protocol does not name", strings.Join(skipped, ", "))
	}
	return data, err
}

// decode passes over the fields and enum values that a newer master has added. The
// message keeps nothing of data.
func (e encoding) decode(data []byte, message proto.Message) error {
	if e == protobufEncoding {
		// The message is new, so merging into it only saves resetting it.
		return proto.UnmarshalOptions{Merge: true}.Unmarshal(data, message)
	}
	// A stream's limit suits a whole cluster, and it lets a task's message hold any bytes.
	documents, err := jsondoc.ParseStream(data)
	if err != nil {
		return err
	}
	documents.ExpectOne()
	return mesosjson.DecodeReply(documents.Documents[0], message)
}
