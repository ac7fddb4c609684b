// Command consumer reads sign-ins with Watermill, drops duplicates and reports new devices.
// It remembers in memory and starts from the beginning; a real one uses a consumer group and its database.
//
//	set -a; . ~/.pin-identity/env; set +a
//	go run ./examples/consumer
package main

import (
	"context"
	"encoding/json"
	"fmt"
	"log"
	"os"
	"slices"
	"strings"

	"github.com/IBM/sarama"
	"github.com/ThreeDotsLabs/watermill-kafka/v3/pkg/kafka"
)

type signIn struct {
	EventID string `json:"eventId"`
	UserID  string `json:"userId"`
	Device  device `json:"device"`
}

type device struct {
	Platform string `json:"platform"`
	ID       string `json:"id"`
}

func main() {
	config := kafka.DefaultSaramaSubscriberConfig()
	config.Version, config.Consumer.Offsets.Initial = sarama.V2_8_0_0, sarama.OffsetOldest
	subscriber, err := kafka.NewSubscriber(kafka.SubscriberConfig{
		Brokers:               strings.Split(os.Getenv("IDENTITY_KAFKA_BROKERS"), ","),
		OverwriteSaramaConfig: config,
		Unmarshaler:           kafka.DefaultMarshaler{},
	}, nil)
	if err != nil {
		log.Fatal(err)
	}
	messages, err := subscriber.Subscribe(context.Background(), "pin.identity.sign-ins.v1")
	if err != nil {
		log.Fatal(err)
	}

	handled, devices := map[string]bool{}, map[string][]device{}
	for message := range messages {
		var event signIn
		if err := json.Unmarshal(message.Payload, &event); err != nil {
			log.Fatal(err)
		}
		// Without an id a device cannot be recognised, so each of its sign-ins is news.
		known := event.Device.ID != "" && slices.Contains(devices[event.UserID], event.Device)
		if !handled[event.EventID] && !known {
			fmt.Printf("user %s signed in on a new device: %s %q\n", event.UserID, event.Device.Platform, event.Device.ID)
			devices[event.UserID] = append(devices[event.UserID], event.Device)
		}
		handled[event.EventID] = true
		message.Ack()
	}
}
