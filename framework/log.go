package framework

import (
	"context"
	"log/slog"
	"strings"

	"github.com/allot/allot/sdk/v1/placement"
)

func logTask(ctx context.Context, logger *slog.Logger, status placement.Status) {
	level := slog.LevelInfo
	isInTrouble := status.State == placement.StateFailed || status.State == placement.StateUnreachable || status.Health == placement.HealthBad
	if isInTrouble {
		level = slog.LevelWarn
	}
	if !logger.Enabled(ctx, level) {
		return
	}

	details := []slog.Attr{slog.String("task", status.ID)}
	add := func(key, value string) {
		if value != "" {
			details = append(details, slog.String(key, value))
		}
	}
	add("agent", status.Agent.Hostname)
	add("health", string(status.Health))
	var ports []string
	for _, port := range status.Ports {
		ports = append(ports, port.String())
	}
	add("ports", strings.Join(ports, ","))
	if status.Failures > 0 {
		details = append(details, slog.Int("failures", status.Failures))
	}
	if status.State != placement.StateRunning && status.State != placement.StateStarting {
		add("last_end", status.LastEnd)
	}
	if status.Reason != nil {
		add("reason", status.Reason.String())
	}
	add("note", status.Note)
	if status.OutOfDate {
		details = append(details, slog.Bool("out_of_date", true))
	}
	if status.Removed {
		details = append(details, slog.Bool("removed", true))
	}
	logger.LogAttrs(ctx, level, "task "+string(status.State), details...)
}

func logRollout(ctx context.Context, logger *slog.Logger, rollout placement.Rollout) {
	level := slog.LevelInfo
	details := []slog.Attr{slog.String("app", rollout.App), slog.Int("updated", rollout.Updated), slog.Int("total", rollout.Total)}
	if rollout.State != placement.RolloutRolling {
		level = slog.LevelWarn
	}
	if rollout.Reason != "" {
		details = append(details, slog.String("reason", rollout.Reason))
	}
	logger.LogAttrs(ctx, level, "rollout "+string(rollout.State), details...)
}
