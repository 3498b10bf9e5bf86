// Package placement decides which of many tasks go on which of many offers.
package placement
