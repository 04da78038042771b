//go:build !linux

package nearby

import "errors"

func create(int) (name, error) { return name{}, errors.ErrUnsupported }

func (name) close() {}

func (name) open(int) ([]byte, error) { return nil, errors.ErrUnsupported }

func unmap([]byte) {}

func makeHuge([]byte) {}
