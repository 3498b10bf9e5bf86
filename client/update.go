package client

import (
	"math"

	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/proto"

	pb "github.com/allot/allot/gen/v1"
)

// Nearly all of a stream's events are updates, and package proto gives each of an update's
// twenty-odd parts an allocation of its own. This file is a quick path that takes a few
// in all. It reads only fields that it knows, each given once, and steps aside for anything
// else, so what it returns is what proto.Unmarshal would.

// An updateParts holds everything that the usual UPDATE event points to.
type updateParts struct {
	event     pb.Event
	eventType pb.Event_Type
	update    pb.Event_Update

	status                      pb.TaskStatus
	task                        pb.TaskID
	agent                       pb.AgentID
	executor                    pb.ExecutorID
	state                       pb.TaskState
	source                      pb.TaskStatus_Source
	reason                      pb.TaskStatus_Reason
	healthy                     bool
	timestamp                   float64
	uuid                        [16]byte
	taskID, agentID, executorID string
	message                     string
}

// A containerParts does the same for a container with one address, in one network.
type containerParts struct {
	status      pb.ContainerStatus
	container   pb.ContainerID
	containerID string
	pid         uint32

	networks  [1]*pb.NetworkInfo
	network   pb.NetworkInfo
	addresses [1]*pb.NetworkInfo_IPAddress
	address   pb.NetworkInfo_IPAddress
	protocol  pb.NetworkInfo_Protocol
	ip        string
}

// quickUpdate returns nil unless record is an UPDATE event of the usual kind.
func quickUpdate(record []byte) *pb.Event {
	// An event begins with its type. This keeps large offers from being copied in vain.
	if len(record) < 2 || record[0] != 1<<3 || record[1] != byte(pb.Event_UPDATE) {
		return nil
	}
	source := &wireSource{data: record, text: string(record)}
	p := &updateParts{}
	for event := source.message(0, len(record)); event.next(); {
		switch event.number {
		case 1:
			p.event.Type = setEnum(&p.eventType, &event)
		case 5:
			status := event.only(1)
			p.readStatus(status.message())
			p.update.Status = &p.status
			p.event.Update = &p.update
		default:
			event.stepAside()
		}
	}
	if source.isUnusual || p.status.TaskId == nil || p.status.State == nil {
		return nil
	}
	return &p.event
}

func (p *updateParts) readStatus(field wireFields) {
	status := &p.status
	for field.next() {
		switch field.number {
		case 1:
			p.task.Value = setID(&p.taskID, &field)
			status.TaskId = &p.task
		case 2:
			status.State = setEnum(&p.state, &field)
		case 3:
			status.Data = append([]byte{}, field.bytes()...)
		case 4:
			p.message = field.text()
			status.Message = &p.message
		case 5:
			p.agent.Value = setID(&p.agentID, &field)
			status.AgentId = &p.agent
		case 6:
			p.timestamp = math.Float64frombits(field.scalar(protowire.Fixed64Type))
			status.Timestamp = &p.timestamp
		case 7:
			p.executor.Value = setID(&p.executorID, &field)
			status.ExecutorId = &p.executor
		case 8:
			p.healthy = field.scalar(protowire.VarintType) != 0
			status.Healthy = &p.healthy
		case 9:
			status.Source = setEnum(&p.source, &field)
		case 10:
			status.Reason = setEnum(&p.reason, &field)
		case 11:
			status.Uuid = append(p.uuid[:0], field.bytes()...)
		case 12:
			status.Labels = unmarshal(&pb.Labels{}, &field)
		case 13:
			status.ContainerStatus = readContainer(&field)
		case 15:
			status.CheckStatus = unmarshal(&pb.CheckStatusInfo{}, &field)
		default:
			field.stepAside()
		}
	}
}

// readContainer leaves an unusual container to package proto, and not the whole event.
func readContainer(outer *wireFields) *pb.ContainerStatus {
	field := outer.message()
	wasUnusual := field.source.isUnusual
	p := &containerParts{}
	for field.next() {
		switch field.number {
		case 1:
			address := field.only(5)
			p.readAddress(address.message())
			p.addresses[0] = &p.address
			p.network.IpAddresses = p.addresses[:]
			p.networks[0] = &p.network
			p.status.NetworkInfos = p.networks[:]
		case 3:
			p.pid = uint32(field.scalar(protowire.VarintType))
			p.status.ExecutorPid = &p.pid
		case 4:
			p.container.Value = setID(&p.containerID, &field)
			p.status.ContainerId = &p.container
		default:
			field.stepAside()
		}
	}
	if field.source.isUnusual {
		field.source.isUnusual = wasUnusual
		return unmarshal(&pb.ContainerStatus{}, outer)
	}
	return &p.status
}

func (p *containerParts) readAddress(field wireFields) {
	for field.next() {
		switch field.number {
		case 1:
			p.address.Protocol = setEnum(&p.protocol, &field)
		case 2:
			p.ip = field.text()
			p.address.IpAddress = &p.ip
		default:
			field.stepAside()
		}
	}
}

func setEnum[E ~int32](place *E, field *wireFields) *E {
	*place = E(field.scalar(protowire.VarintType))
	return place
}

// setID reads a message whose one field is its value.
func setID(place *string, field *wireFields) *string {
	value := field.only(1)
	*place = value.text()
	return place
}

func unmarshal[M proto.Message](message M, field *wireFields) M {
	if proto.Unmarshal(field.bytes(), message) != nil {
		field.stepAside()
	}
	return message
}
