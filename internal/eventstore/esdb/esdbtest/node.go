package esdbtest

import (
	"net"
	"sync/atomic"
)

// Node is one member of a Server. It keeps its port through every fault, so
// that no other process can take it.
type Node struct {
	server *Server
	socket *net.TCPListener
	state  nodeState
	links  map[*link]bool
}

type nodeState int

const (
	running nodeState = iota
	crashed
	frozen
)

// Crash closes the node's connections, and every new one until Recover.
func (n *Node) Crash() {
	n.server.update(func() {
		n.state = crashed
		for l := range n.links {
			_ = l.Conn.Close()
		}
	})
}

// Freeze makes the node's connections lose all traffic for good, without
// closing them. So it is with every new one until Recover.
func (n *Node) Freeze() {
	n.server.update(func() {
		n.state = frozen
		for l := range n.links {
			l.lost.Store(true)
		}
	})
}

// Recover serves new connections again.
func (n *Node) Recover() { n.server.update(func() { n.state = running }) }

func (n *Node) address() *net.TCPAddr { return n.socket.Addr().(*net.TCPAddr) }

type listener struct {
	net.Listener
	node *Node
}

func (l listener) Accept() (net.Conn, error) {
	conn, err := l.Listener.Accept()
	if err != nil {
		return nil, err
	}
	accepted := &link{Conn: conn, node: l.node}
	l.node.server.update(func() {
		l.node.links[accepted] = true
		accepted.lost.Store(l.node.state == frozen)
		if l.node.state == crashed {
			_ = conn.Close()
		}
	})
	return accepted, nil
}

// link is a connection that can lose its traffic.
type link struct {
	net.Conn
	node *Node
	lost atomic.Bool
}

func (l *link) Read(p []byte) (int, error) {
	for {
		if n, err := l.Conn.Read(p); err != nil || !l.lost.Load() {
			return n, err
		}
	}
}

func (l *link) Write(p []byte) (int, error) {
	if l.lost.Load() {
		return len(p), nil
	}
	return l.Conn.Write(p)
}

func (l *link) Close() error {
	l.node.server.update(func() { delete(l.node.links, l) })
	return l.Conn.Close()
}
