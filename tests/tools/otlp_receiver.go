// SPDX-License-Identifier: GPL-2.0-or-later

// otlp_receiver ADDRESS FILE runs the OpenTelemetry collector's own receiver for
// one request of profiles, and writes what it decoded to FILE as JSON.
package main

import (
	"context"
	"log"
	"os"

	"go.opentelemetry.io/collector/component/componenttest"
	"go.opentelemetry.io/collector/confmap"
	"go.opentelemetry.io/collector/consumer/xconsumer"
	"go.opentelemetry.io/collector/pdata/pprofile"
	"go.opentelemetry.io/collector/receiver/otlpreceiver"
	"go.opentelemetry.io/collector/receiver/receivertest"
	"go.opentelemetry.io/collector/receiver/xreceiver"
)

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func main() {
	background := context.Background()
	received := make(chan error, 1)
	factory := otlpreceiver.NewFactory()
	config := factory.CreateDefaultConfig()
	check(confmap.NewFromStringMap(map[string]any{
		"protocols::http::endpoint": os.Args[1],
	}).Unmarshal(config))

	store, err := xconsumer.NewProfiles(func(_ context.Context, profiles pprofile.Profiles) error {
		text, err := (&pprofile.JSONMarshaler{}).MarshalProfiles(profiles)
		if err == nil {
			err = os.WriteFile(os.Args[2], text, 0o644)
		}
		received <- err
		return err
	})
	check(err)
	receiver, err := factory.(xreceiver.Factory).CreateProfiles(background,
		receivertest.NewNopSettings(factory.Type()), config, store)
	check(err)
	check(receiver.Start(background, componenttest.NewNopHost()))
	log.Print("listening")
	check(<-received)
	check(receiver.Shutdown(background))
}
