// Package framework runs a scheduler on a real master. [Run] is the whole loop:
//
//	master, err := client.New("m1:5050,m2:5050", client.Options{})
//	...
//	err = framework.Run(ctx, framework.Config{
//		Client:    master,
//		Framework: sdk.NewFrameworkInfo("shop", "shop"),
//		Store:     placement.FileStore("shop.json"),
//	}, tasks...)
//
// It subscribes, and does so again whenever the stream is lost. It hands the scheduler
// every event that is waiting at once, so that they cost one save, and ticks it when
// something is due. With an [Election] it stands by until it leads. When the context
// ends it returns, and the tasks run on.
//
// To change the tasks or read their status meanwhile, make a [Framework] with [New].
// The scheduler is a [placement.Scheduler] unless [Config].NewScheduler makes another.
package framework
