// Package suite x
package suite
