package masterhttp

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"slices"

	"google.golang.org/protobuf/proto"

	pb "github.com/allot/allot/gen/v1"
	"github.com/allot/allot/sdk/v1/mastertest"
)

// endpoint returns the route of a document that encoding/json writes.
func endpoint[D any](describe func(*mastertest.Operator) D) route {
	return route{http.MethodGet, func(h *Handler, w http.ResponseWriter, _ *http.Request) error {
		var document D
		err := h.use(func(master *mastertest.Master) error {
			document = describe(master.Operator())
			return nil
		})
		if err != nil {
			return err
		}
		body, err := json.Marshal(document)
		if err != nil {
			return err
		}
		h.reply(w, jsonType, body)
		return nil
	}}
}

// An embedded is a message within such a document, in Mesos's spelling.
type embedded struct{ message proto.Message }

func (e embedded) MarshalJSON() ([]byte, error) { return jsonType.appendMessage(nil, e.message) }

func embedAll[M proto.Message](messages []M) []embedded {
	return each(messages, func(message M) embedded { return embedded{message} })
}

func quotaDocument(o *mastertest.Operator) embedded       { return embedded{quotaStatus(o)} }
func weightsDocument(o *mastertest.Operator) []embedded   { return embedAll(o.Weights()) }
func scheduleDocument(o *mastertest.Operator) embedded    { return embedded{o.MaintenanceSchedule()} }
func maintenanceDocument(o *mastertest.Operator) embedded { return embedded{o.MaintenanceStatus()} }

func versionDocument(o *mastertest.Operator) embedded {
	return embedded{&pb.VersionInfo{Version: o.Info().Version}}
}

func flagsDocument(o *mastertest.Operator) map[string]map[string]string {
	return map[string]map[string]string{"flags": flagsOf(o)}
}

// metricsDocument has the gauges that say what no other endpoint does: that this master
// leads, which roles are suppressed, and all quota whatever the access lists are.
func metricsDocument(o *mastertest.Operator) map[string]float64 {
	gauges := map[string]float64{"master/elected": 1}
	for _, framework := range o.Frameworks() {
		if framework.Removed {
			continue
		}
		prefix := fmt.Sprintf("master/frameworks/%s/%s", url.PathEscape(framework.Info.GetName()), framework.Info.GetId().GetValue())
		for _, role := range rolesOf(framework.Info) {
			name := prefix + "/roles/" + role + "/suppressed"
			gauges[name] = 0
			if slices.Contains(framework.Suppressed, role) {
				gauges[name] = 1
			}
		}
	}
	for _, config := range o.Quota() {
		prefix := "allocator/mesos/quota/roles/" + config.GetRole() + "/resources/"
		for name, amount := range config.Guarantees {
			gauges[prefix+name+"/guarantee"] = amount.GetValue()
		}
		for name, amount := range config.Limits {
			gauges[prefix+name+"/limit"] = amount.GetValue()
		}
	}
	return gauges
}
