package run

import (
	"time"

	"github.com/allot/allot/sdk/v1/placement"
)

// A report is the JSON of /status. It has nothing of a task's environment or secrets.
type report struct {
	Name        string `json:"name"`
	FrameworkID string `json:"framework_id,omitempty"`
	Leading     bool   `json:"leading"`
	Master      string `json:"master,omitempty"`
	// FileError is why the last reload changed nothing.
	FileError string          `json:"file_error,omitempty"`
	Tasks     []taskReport    `json:"tasks"`
	Rollouts  []rolloutReport `json:"rollouts"`
	Orphans   []orphanReport  `json:"orphans"`
}

type taskReport struct {
	ID          string               `json:"id"`
	App         string               `json:"app"`
	State       placement.State      `json:"state"`
	Health      placement.Health     `json:"health,omitempty"`
	Since       time.Time            `json:"since,omitzero"`
	Agent       string               `json:"agent,omitempty"`
	Hostname    string               `json:"hostname,omitempty"`
	Address     string               `json:"address,omitempty"`
	Ports       []placement.Endpoint `json:"ports,omitempty"`
	LaunchIDs   []string             `json:"launch_ids,omitempty"`
	Failures    int                  `json:"failures"`
	OutOfDate   bool                 `json:"out_of_date"`
	Removed     bool                 `json:"removed,omitempty"`
	Maintenance time.Time            `json:"maintenance,omitzero"`
	Reason      string               `json:"reason,omitempty"`
	Note        string               `json:"note,omitempty"`
	LastEnd     string               `json:"last_end,omitempty"`
}

type rolloutReport struct {
	App     string                 `json:"app"`
	State   placement.RolloutState `json:"state"`
	Updated int                    `json:"updated"`
	Total   int                    `json:"total"`
	Reason  string                 `json:"reason,omitempty"`
}

type orphanReport struct {
	Task     string   `json:"task"`
	Agent    string   `json:"agent"`
	Hostname string   `json:"hostname,omitempty"`
	Volumes  []string `json:"volumes,omitempty"`
}

func (s *service) report() report {
	status := s.framework.Status()
	made := report{
		Name:        s.file.first.Name,
		FrameworkID: status.FrameworkID,
		Leading:     status.Leading,
		Master:      status.Master,
		Tasks:       []taskReport{},
		Rollouts:    []rolloutReport{},
		Orphans:     []orphanReport{},
	}
	if refusal := s.file.refusal.Load(); refusal != nil {
		made.FileError = *refusal
	}
	for _, task := range status.Tasks {
		made.Tasks = append(made.Tasks, reportOn(task))
	}
	for _, rollout := range status.Rollouts {
		made.Rollouts = append(made.Rollouts, rolloutReport(rollout))
	}
	for _, orphan := range status.Orphans {
		claim := orphan.Claim
		made.Orphans = append(made.Orphans, orphanReport{claim.TaskID, claim.Agent.ID, claim.Agent.Hostname, claim.Volumes})
	}
	return made
}

func reportOn(task placement.Status) taskReport {
	made := taskReport{
		ID:          task.ID,
		App:         task.App,
		State:       task.State,
		Health:      task.Health,
		Since:       task.Since,
		Agent:       task.Agent.ID,
		Hostname:    task.Agent.Hostname,
		Address:     task.Address,
		Ports:       task.Ports,
		LaunchIDs:   task.LaunchIDs,
		Failures:    task.Failures,
		OutOfDate:   task.OutOfDate,
		Removed:     task.Removed,
		Maintenance: task.Window.Start,
		Note:        task.Note,
		LastEnd:     task.LastEnd,
	}
	if task.Reason != nil {
		made.Reason = task.Reason.String()
	}
	return made
}
