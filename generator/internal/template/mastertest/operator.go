package mastertest

import (
	"errors"
	"fmt"
	"strings"

	"google.golang.org/protobuf/proto"

	pb "github.com/allot/allot/gen/v1"
	sdk "github.com/allot/allot/generator/internal/template"
	"github.com/allot/allot/generator/internal/template/allocator"
)

// An Operator is a [Master] as its operator API shows it. Each method is one call of
// that API, and refuses what Mesos refuses, with an [OperatorError]. The like
// methods of Master are for setting up a test, and are more lenient.
type Operator Master

// Operator returns the master's operator API.
func (m *Master) Operator() *Operator { return (*Operator)(m) }

func (o *Operator) master() *Master {
	m := (*Master)(o)
	m.setUpIfZero()
	return m
}

// An OperatorError says why the master refused an operator's call, which has then
// changed nothing.
type OperatorError struct {
	// Status is the HTTP status with which Mesos answers: 400, 404 or 409.
	Status int
	// Err has the details.
	Err error
}

// Error returns the text of e.Err.
func (e OperatorError) Error() string { return fmt.Sprint(e.Err) }

// Unwrap returns e.Err.
func (e OperatorError) Unwrap() error { return e.Err }

// withStatus returns nil if err is nil.
func withStatus(status int, err error) error {
	if err == nil {
		return nil
	}
	return OperatorError{Status: status, Err: err}
}

func badRequestf(format string, args ...any) error {
	return withStatus(statusBadRequest, fmt.Errorf(format, args...))
}

// UpdateQuota is [Master.SetQuota]. Unless it is forced, it refuses limits below what
// a role consumes, and guarantees that add up to more than the cluster has.
func (o *Operator) UpdateQuota(force bool, configs ...*pb.QuotaConfig) error {
	m := o.master()
	if !force {
		if err := m.checkQuotaFits(configs); err != nil {
			return withStatus(statusBadRequest, err)
		}
	}
	return withStatus(statusBadRequest, m.SetQuota(configs...))
}

func (m *Master) checkQuotaFits(configs []*pb.QuotaConfig) error {
	guarantees := map[string]sdk.ResourceQuantities{}
	for _, role := range m.allocator.Roles() {
		guarantees[role.Role] = role.Guarantees
	}
	for _, config := range configs {
		role := config.GetRole()
		limits, err := sdk.LimitsFromProto(config.GetLimits())
		if err != nil {
			return fmt.Errorf("the limits of role %.80q: %w", role, err)
		}
		if consumed := m.consumedBy(role); !limits.Allows(consumed) {
			return fmt.Errorf("role %.80q consumes %v, which is past the limits %v; set force to go on", role, consumed, limits)
		}
		guarantees[role], err = sdk.QuantitiesFromProto(config.GetGuarantees())
		if err != nil {
			return fmt.Errorf("the guarantees of role %.80q: %w", role, err)
		}
	}
	var sum sdk.ResourceQuantities
	for role, guaranteed := range guarantees {
		if !strings.Contains(role, "/") {
			sum = sum.Add(guaranteed)
		}
	}
	if total := m.allocator.Total(); !total.Contains(sum) {
		return fmt.Errorf("the guarantees add up to %v, and the cluster has %v; set force to go on", sum, total)
	}
	return nil
}

// UpdateWeights is [Master.SetWeight] for several roles, of which it changes all or none.
func (o *Operator) UpdateWeights(weights ...*pb.WeightInfo) error {
	m := o.master()
	var trial allocator.Allocator
	for _, info := range weights {
		if err := trial.SetWeight(strings.TrimSpace(info.GetRole()), info.GetWeight()); err != nil {
			return withStatus(statusBadRequest, err)
		}
	}
	for _, info := range weights {
		m.expect(m.SetWeight(strings.TrimSpace(info.GetRole()), info.GetWeight()))
	}
	return nil
}

// DeactivateAgent is [Master.DeactivateAgent].
func (o *Operator) DeactivateAgent(agentID string) error {
	return withStatus(statusBadRequest, o.master().DeactivateAgent(agentID))
}

// DrainAgent is [Master.DrainAgent], and refuses an agent that has a maintenance
// window. The config may be nil. Its max_grace_period shortens longer grace periods,
// as a KILL can. With mark_gone, tasks end with TASK_GONE_BY_OPERATOR, and the agent
// is marked gone once their updates are acknowledged.
func (o *Operator) DrainAgent(agentID string, config *pb.DrainConfig) error {
	m := o.master()
	a, err := m.drainableAgent(agentID)
	switch {
	case err != nil:
		return withStatus(statusBadRequest, err)
	case !a.unavailability.IsZero():
		return badRequestf("agent %.80q is scheduled for maintenance, so it cannot be drained", agentID)
	}
	m.startDrain(a, &pb.DrainConfig{
		MaxGracePeriod: proto.CloneOf(config.GetMaxGracePeriod()),
		MarkGone:       proto.Bool(config.GetMarkGone()),
	})
	return nil
}

// ReactivateAgent is [Master.ReactivateAgent], and refuses an agent that is not
// deactivated or is still draining.
func (o *Operator) ReactivateAgent(agentID string) error {
	m := o.master()
	a, err := m.agentIn(agentID, operable...)
	switch {
	case err != nil:
		return withStatus(statusBadRequest, err)
	case !a.deactivated:
		return badRequestf("agent %.80q is not deactivated", agentID)
	case a.drain != nil && !a.drain.finished:
		return badRequestf("agent %.80q is still draining", agentID)
	}
	m.reactivate(a)
	return nil
}

// MarkAgentGone is [Master.MarkAgentGone], and does not find an agent that has left.
func (o *Operator) MarkAgentGone(agentID string) error {
	m := o.master()
	a, err := m.agentIn(agentID, AgentConnected, AgentDisconnected, AgentAwaited, AgentUnreachable, AgentGone)
	if err != nil {
		return withStatus(statusNotFound, err)
	}
	m.markGone(a)
	return nil
}

// Teardown removes a framework and ends its tasks. Its stream closes.
func (o *Operator) Teardown(frameworkID string) error {
	m := o.master()
	f := m.frameworks[frameworkID]
	if f == nil || f.removed {
		return withStatus(statusBadRequest, notFound("framework", frameworkID))
	}
	m.removeFramework(f)
	return nil
}

// Apply reserves or unreserves resources on an agent, or creates, destroys, grows or
// shrinks a volume. It rescinds as many offers as it has to. The status is 409 if the
// resources are not there, or are in use.
func (o *Operator) Apply(agentID string, operation *pb.Offer_Operation) error {
	m := o.master()
	a, err := m.agentIn(agentID, AgentConnected, AgentDisconnected)
	if err != nil {
		return withStatus(statusBadRequest, err)
	}
	after, err := a.totalAfter(operation)
	if err != nil {
		return err
	}
	err = m.allocator.ApplyToFree(a.id, operation)
	for _, held := range oldestFirst(a.offers) {
		if err != nil {
			m.rescind(held)
			err = m.allocator.ApplyToFree(a.id, operation)
		}
	}
	m.expect(err)
	m.convertOnAgent(a, nil, operation.GetType(), a.total.Sub(after), after.Sub(a.total))
	return nil
}

// totalAfter tries an operator's operation on a copy of the agent that has no offers.
func (a *agent) totalAfter(operation *pb.Offer_Operation) (sdk.Resources, error) {
	if operation == nil || isLaunch(operation) {
		return sdk.Resources{}, badRequestf("an operator can only change reservations and volumes")
	}
	if err := a.checkVolumeRules(operation); err != nil {
		return sdk.Resources{}, withStatus(statusBadRequest, err)
	}
	var trial allocator.Allocator
	err := trial.AddAgent(a.info(a.total), a.capabilities, a.usedByFramework())
	if err == nil {
		err = trial.ApplyToFree(a.id, operation)
	}
	var missing *sdk.MissingError
	switch {
	case errors.As(err, &missing):
		return sdk.Resources{}, withStatus(statusConflict, err)
	case err != nil:
		return sdk.Resources{}, withStatus(statusBadRequest, err)
	}
	status, err := trial.Agent(a.id)
	return status.Total, withStatus(statusBadRequest, err)
}

// checkVolumeRules has the checker judge a CREATE or a DESTROY, for which an operator
// has a framework's rules. Whether the resources are there is left to the caller.
func (a *agent) checkVolumeRules(operation *pb.Offer_Operation) error {
	if operation.Create == nil && operation.Destroy == nil {
		return nil
	}
	whole, err := sdk.OfferInfo{AgentID: a.id}.Offer(a.total)
	if err != nil {
		return err
	}
	checker := sdk.Checker{Framework: sdk.FrameworkCapabilities{SharedResources: true}, Agent: a.capabilities, Volumes: a.total}
	var refused *sdk.OperationError
	if err := checker.Check(whole, operation); errors.As(err, &refused) && refused.Cause != sdk.CauseNotOffered {
		return err
	}
	return nil
}
