// Connects a WebSocket viewer for each token, sends packets one at a time, and prints as JSON how
// long each banner took to reach the first, middle and last viewer. A missing banner is fatal.
package main

import (
	"bytes"
	"encoding/json"
	"flag"
	"fmt"
	"io"
	"log"
	"net/http"
	"os"
	"sort"
	"strings"
	"sync"
	"time"

	"golang.org/x/net/websocket"
)

const (
	dialsAtOnce    = 64
	patience       = 30 * time.Second
	betweenBanners = 500 * time.Millisecond
)

var (
	address     = flag.String("address", "", "the server's HOST:PORT")
	tokenFile   = flag.String("tokens", "", "a file with a player's token on each line; the first sends the packets")
	bannerCount = flag.Int("banners", 20, "packets to send")
)

type arrival struct {
	at     time.Time
	banner []byte
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func expect(socket *websocket.Conn, text string) []byte {
	var message []byte
	check(websocket.Message.Receive(socket, &message))
	if !bytes.Contains(message, []byte(text)) {
		log.Fatalf("expected %s, got %s", text, message)
	}
	return message
}

func subscribe(token string) *websocket.Conn {
	config, err := websocket.NewConfig("ws://"+*address+"/api/v1/stream", "http://"+*address)
	check(err)
	config.Header.Set("Authorization", "Bearer "+token)
	socket, err := websocket.DialConfig(config)
	check(err)
	check(socket.SetDeadline(time.Now().Add(patience)))
	expect(socket, `"authenticated"`)
	check(websocket.Message.Send(socket, `{"type":"subscribe","topic":"region","region_id":1}`))
	expect(socket, `"subscribed"`)
	check(socket.SetDeadline(time.Time{}))
	return socket
}

func connectViewers(tokens []string) <-chan arrival {
	arrivals := make(chan arrival, len(tokens))
	dialing := make(chan struct{}, dialsAtOnce)
	var subscribed sync.WaitGroup
	subscribed.Add(len(tokens))
	for _, token := range tokens {
		dialing <- struct{}{}
		go func(token string) {
			socket := subscribe(token)
			<-dialing
			subscribed.Done()
			for {
				banner := expect(socket, `"red_packet_created"`)
				arrivals <- arrival{time.Now(), banner}
			}
		}(token)
	}
	subscribed.Wait()
	return arrivals
}

// sendPacket returns the packet's id.
func sendPacket(token string, number int) []byte {
	body := fmt.Sprintf(`{"command_id":"banner-%d","packet_type":"normal","total_amount":100,"packet_count":10}`, number)
	request, err := http.NewRequest("POST", "http://"+*address+"/api/v1/rooms/100001/red-packets", strings.NewReader(body))
	check(err)
	request.Header.Set("Authorization", "Bearer "+token)
	request.Header.Set("Content-Type", "application/json")
	response, err := (&http.Client{Timeout: patience}).Do(request)
	check(err)
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	check(err)
	var answer struct {
		Data struct {
			Packet struct {
				ID string `json:"packet_id"`
			}
		}
	}
	if json.Unmarshal(text, &answer) != nil || answer.Data.Packet.ID == "" {
		log.Fatalf("sending a packet failed: %s", text)
	}
	return []byte(answer.Data.Packet.ID)
}

func timeBanner(tokens []string, number int, arrivals <-chan arrival) map[string]float64 {
	start := time.Now()
	packetID := sendPacket(tokens[0], number)
	deadline := time.After(patience)
	times := make([]float64, 0, len(tokens))
	for len(times) < len(tokens) {
		select {
		case each := <-arrivals:
			if !bytes.Contains(each.banner, packetID) {
				log.Fatalf("expected the banner of %s, got %s", packetID, each.banner)
			}
			times = append(times, each.at.Sub(start).Seconds()*1000)
		case <-deadline:
			log.Fatalf("only %d of %d viewers got banner %d", len(times), len(tokens), number)
		}
	}
	sort.Float64s(times)
	return map[string]float64{"first_ms": times[0], "middle_ms": times[len(times)/2], "last_ms": times[len(times)-1]}
}

func main() {
	flag.Parse()
	text, err := os.ReadFile(*tokenFile)
	check(err)
	tokens := strings.Fields(string(text))
	arrivals := connectViewers(tokens)
	var report []map[string]float64
	for number := 1; number <= *bannerCount; number++ {
		time.Sleep(betweenBanners)
		report = append(report, timeBanner(tokens, number, arrivals))
	}
	check(json.NewEncoder(os.Stdout).Encode(report))
}
