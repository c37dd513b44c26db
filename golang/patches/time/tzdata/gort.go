package tzdata

import "time"

func init() { time.registerEmbeddedZones(loadFromEmbeddedTZData) }
