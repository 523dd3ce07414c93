// Command delay is a TCP proxy on loopback that makes a database seem far away. It holds back each
// reply for a fixed time, without limiting how many are on their way.
package main

import (
	"flag"
	"fmt"
	"io"
	"log"
	"net"
	"syscall"
	"time"
)

var (
	listenPort = flag.Int("listen", 0, "port to listen on")
	targetPort = flag.Int("target", 0, "the database's port")
	roundTrip  = flag.Duration("round-trip", 2*time.Millisecond, "time added to each round trip")
)

type chunk struct {
	data []byte
	due  time.Time
}

// time.Sleep would overshoot by up to a millisecond.
func sleepUntil(due time.Time) {
	for left := time.Until(due); left > 0; left = time.Until(due) {
		pause := syscall.NsecToTimespec(left.Nanoseconds())
		syscall.Nanosleep(&pause, nil)
	}
}

func readChunks(from net.Conn, chunks chan<- chunk) {
	defer close(chunks)
	buffer := make([]byte, 64<<10)
	for {
		size, err := from.Read(buffer)
		if err != nil {
			return
		}
		chunks <- chunk{append([]byte(nil), buffer[:size]...), time.Now().Add(*roundTrip)}
	}
}

func relay(client net.Conn) {
	defer client.Close()
	database, err := net.Dial("tcp", loopback(*targetPort))
	if err != nil {
		log.Print(err)
		return
	}
	go func() {
		io.Copy(database, client)
		database.Close()
	}()
	replies := make(chan chunk, 1024)
	go readChunks(database, replies)
	for reply := range replies {
		sleepUntil(reply.due)
		// A client that has gone ends the copy above, and with it this loop.
		client.Write(reply.data)
	}
}

func loopback(port int) string { return fmt.Sprint("127.0.0.1:", port) }

func main() {
	flag.Parse()
	listener, err := net.Listen("tcp", loopback(*listenPort))
	if err != nil {
		log.Fatal(err)
	}
	for {
		client, err := listener.Accept()
		if err != nil {
			log.Fatal(err)
		}
		go relay(client)
	}
}
