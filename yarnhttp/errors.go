package yarnhttp

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strings"
)

// An exception is a kind of failure, as YARN's clients know it.
type exception struct {
	status    int
	javaClass string
}

var (
	badRequest       = exception{http.StatusBadRequest, "org.apache.hadoop.yarn.webapp.BadRequestException"}
	illegalArgument  = exception{http.StatusBadRequest, "java.lang.IllegalArgumentException"}
	numberFormat     = exception{http.StatusBadRequest, "java.lang.NumberFormatException"}
	unauthorized     = exception{http.StatusUnauthorized, "org.apache.hadoop.security.authorize.AuthorizationException"}
	forbidden        = exception{http.StatusForbidden, "org.apache.hadoop.yarn.webapp.ForbiddenException"}
	notFound         = exception{http.StatusNotFound, "org.apache.hadoop.yarn.webapp.NotFoundException"}
	malformedID      = exception{http.StatusNotFound, "java.io.IOException"}
	notAllowed       = exception{http.StatusMethodNotAllowed, webApplicationException}
	notAcceptable    = exception{http.StatusNotAcceptable, webApplicationException}
	tooSlow          = exception{http.StatusRequestTimeout, webApplicationException}
	tooLarge         = exception{http.StatusRequestEntityTooLarge, webApplicationException}
	unsupportedMedia = exception{http.StatusUnsupportedMediaType, webApplicationException}
	storeFailed      = exception{http.StatusInternalServerError, "java.io.IOException"}

	// YARN does not check for these two faults of a request, and so answers them with status 500.
	unknownInterpreter = exception{http.StatusInternalServerError, "java.lang.ArrayIndexOutOfBoundsException"}
	noCapability       = exception{http.StatusInternalServerError, "java.lang.NullPointerException"}
)

const webApplicationException = "javax.ws.rs.WebApplicationException"

// A remoteError is an exception with its message.
type remoteError struct {
	exception
	message string
}

func (e *remoteError) Error() string { return e.message }

func (e exception) errorf(format string, args ...any) error {
	return &remoteError{e, fmt.Sprintf(format, args...)}
}

// failureOf takes any error but a remoteError for the store's.
func failureOf(err error) *remoteError {
	remote := &remoteError{storeFailed, err.Error()}
	errors.As(err, &remote)
	return remote
}

// writeError answers with YARN's error body.
func writeError(w http.ResponseWriter, err error) {
	remote := failureOf(err)

	var body struct {
		RemoteException struct {
			Exception     string `json:"exception"`
			Message       string `json:"message"`
			JavaClassName string `json:"javaClassName"`
		}
	}
	body.RemoteException.Exception = remote.javaClass[strings.LastIndexByte(remote.javaClass, '.')+1:]
	body.RemoteException.Message = remote.message
	body.RemoteException.JavaClassName = remote.javaClass
	data, _ := json.Marshal(body) // Strings always encode.
	writeJSON(w, remote.status, data)
}

func writeJSON(w http.ResponseWriter, status int, data []byte) {
	w.Header().Set("Content-Type", "application/json; charset=utf-8")
	w.WriteHeader(status)
	_, _ = w.Write(data) // A client that has gone cannot be told.
}
