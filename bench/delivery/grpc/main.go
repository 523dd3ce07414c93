// Claims packets over gRPC in the order that baseline/claims.lua does over HTTP, and prints the same report.
// It writes HTTP/2 frames itself: a full gRPC client would take the CPU that the server is being measured on.
package main

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"encoding/json"
	"flag"
	"fmt"
	"log"
	"math/rand"
	"net"
	"os"
	"sort"
	"strings"
	"sync/atomic"
	"syscall"
	"time"

	"golang.org/x/net/http2"
	"golang.org/x/net/http2/hpack"
)

const (
	firstWindow     = 65535
	requestBytesMax = 256
	// Answers are credited back in pieces of this size.
	receiveWindow = 1 << 24
	patience      = 10 * time.Second
)

var (
	address    = flag.String("address", "", "the server's gRPC HOST:PORT")
	key        = flag.String("key", "", "an API key with the right `players`")
	packetFile = flag.String("packets", "", "a file with a packet id on each line")
	grabbers   = flag.Int("grabbers", 1000, "claims on each packet")
	users      = flag.Int("users", 100000, "users to scatter the claims over")
	channels   = flag.Int("channels", 4, "connections")
	inFlight   = flag.Int("in-flight", 256, "claims in flight, over all connections")
	duration   = flag.Duration("duration", 5*time.Second, "length of the run")

	packets               []string
	sent                  atomic.Int64
	paid, refused, failed atomic.Int64
)

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

// nextClaim returns a ClaimRedPacketRequest behind gRPC's five-byte prefix.
func nextClaim() []byte {
	number := int(sent.Add(1) - 1)
	packet := packets[len(packets)-1]
	if number / *grabbers < len(packets) {
		packet = packets[number / *grabbers]
	}
	commandID := fmt.Sprintf("%08x-%04x-4000-8000-%012x", rand.Int31(), rand.Intn(1<<16), number)
	message := make([]byte, 5, requestBytesMax)
	message = append(append(message, 2<<3|2, byte(len(commandID))), commandID...)
	message = append(append(message, 4<<3|2, byte(len(packet))), packet...)
	message = binary.AppendUvarint(append(message, 5<<3), uint64(number*7919%*users+1))
	binary.BigEndian.PutUint32(message[1:], uint32(len(message)-5))
	return message
}

func count(trailers []hpack.HeaderField) {
	for _, field := range trailers {
		if field.Name == "grpc-status" && field.Value == "0" {
			paid.Add(1)
			return
		}
		if field.Name == "laisee-code" && field.Value == "RED_PACKET_SOLD_OUT" {
			refused.Add(1)
			return
		}
	}
	failed.Add(1)
}

type channel struct {
	framer      *http2.Framer
	headers     []hpack.HeaderField
	headerBlock bytes.Buffer
	encoder     *hpack.Encoder
	nextStream  uint32
	sendWindow  int
	uncredited  uint32
	startedAt   map[uint32]time.Time
	latenciesMs []float64
}

func (c *channel) claim() {
	c.headerBlock.Reset()
	for _, field := range c.headers {
		check(c.encoder.WriteField(field))
	}
	message := nextClaim()
	check(c.framer.WriteHeaders(http2.HeadersFrameParam{
		StreamID: c.nextStream, BlockFragment: c.headerBlock.Bytes(), EndHeaders: true}))
	check(c.framer.WriteData(c.nextStream, true, message))
	c.sendWindow -= len(message)
	c.startedAt[c.nextStream] = time.Now()
	c.nextStream += 2
}

func (c *channel) take(frame http2.Frame) {
	switch frame := frame.(type) {
	case *http2.MetaHeadersFrame:
		if frame.StreamEnded() {
			count(frame.Fields)
			c.latenciesMs = append(c.latenciesMs, time.Since(c.startedAt[frame.StreamID]).Seconds()*1000)
			delete(c.startedAt, frame.StreamID)
		}
	case *http2.DataFrame:
		if c.uncredited += frame.Length; c.uncredited >= receiveWindow {
			check(c.framer.WriteWindowUpdate(0, c.uncredited))
			c.uncredited = 0
		}
	case *http2.WindowUpdateFrame:
		if frame.StreamID == 0 {
			c.sendWindow += int(frame.Increment)
		}
	case *http2.SettingsFrame:
		if !frame.IsAck() {
			check(c.framer.WriteSettingsAck())
		}
	case *http2.PingFrame:
		if !frame.IsAck() {
			check(c.framer.WritePing(true, frame.Data))
		}
	case *http2.RSTStreamFrame:
		if _, open := c.startedAt[frame.StreamID]; open {
			failed.Add(1)
			delete(c.startedAt, frame.StreamID)
		}
	case *http2.GoAwayFrame:
		log.Fatalf("the server hung up: %v %s", frame.ErrCode, frame.DebugData())
	}
}

// drive keeps `streams` claims in flight on one connection, and returns their latencies.
func drive(streams int, end time.Time) []float64 {
	connection, err := net.Dial("tcp", *address)
	check(err)
	defer connection.Close()
	check(connection.SetDeadline(end.Add(patience)))
	reader, writer := bufio.NewReaderSize(connection, 1<<16), bufio.NewWriterSize(connection, 1<<16)
	c := &channel{framer: http2.NewFramer(writer, reader), nextStream: 1, sendWindow: firstWindow,
		startedAt: map[uint32]time.Time{}}
	c.headers = []hpack.HeaderField{
		{Name: ":method", Value: "POST"}, {Name: ":scheme", Value: "http"}, {Name: ":authority", Value: *address},
		{Name: ":path", Value: "/laisee.v1.RedPacketService/ClaimRedPacket"},
		{Name: "content-type", Value: "application/grpc"}, {Name: "te", Value: "trailers"},
		{Name: "authorization", Value: "Bearer " + *key}}
	c.encoder = hpack.NewEncoder(&c.headerBlock)
	c.framer.ReadMetaHeaders = hpack.NewDecoder(4096, nil)
	_, err = writer.WriteString(http2.ClientPreface)
	check(err)
	check(c.framer.WriteSettings())
	check(c.framer.WriteWindowUpdate(0, 2*receiveWindow))
	for time.Now().Before(end) {
		for len(c.startedAt) < streams && c.sendWindow >= requestBytesMax {
			c.claim()
		}
		if reader.Buffered() == 0 {
			check(writer.Flush())
		}
		frame, err := c.framer.ReadFrame()
		check(err)
		c.take(frame)
	}
	return c.latenciesMs
}

func cpuSeconds() float64 {
	var usage syscall.Rusage
	check(syscall.Getrusage(syscall.RUSAGE_SELF, &usage))
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano()).Seconds()
}

func main() {
	flag.Parse()
	text, err := os.ReadFile(*packetFile)
	check(err)
	packets = strings.Fields(string(text))
	rand.Seed(time.Now().UnixNano())

	start := time.Now()
	results := make(chan []float64)
	for index := 0; index < *channels; index++ {
		go func(streams int) { results <- drive(streams, start.Add(*duration)) }((*inFlight + index) / *channels)
	}
	var latencies []float64
	for index := 0; index < *channels; index++ {
		latencies = append(latencies, <-results...)
	}
	seconds, cpu := time.Since(start).Seconds(), cpuSeconds()
	if len(latencies) == 0 {
		log.Fatal("no claim was answered")
	}
	sort.Float64s(latencies)
	check(json.NewEncoder(os.Stdout).Encode(map[string]any{
		"answers_per_s": float64(len(latencies)) / seconds, "client_cores": cpu / seconds,
		"paid": paid.Load(), "refused": refused.Load(), "failed": failed.Load(),
		"p50_ms": latencies[len(latencies)/2], "p99_ms": latencies[len(latencies)*99/100],
		"ran_out_of_packets": int(sent.Load()) > len(packets)**grabbers}))
}
