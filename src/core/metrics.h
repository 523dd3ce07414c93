#pragma once

#include <prometheus/counter.h>
#include <prometheus/family.h>
#include <prometheus/gauge.h>
#include <prometheus/histogram.h>

#include <string>

// The process's Prometheus metrics. Asking twice for a name gives the same family.
namespace laisee::metrics {

prometheus::Family<prometheus::Counter>& counters(const std::string& name, const std::string& help);
prometheus::Family<prometheus::Gauge>& gauges(const std::string& name, const std::string& help);
prometheus::Family<prometheus::Histogram>& histograms(const std::string& name, const std::string& help);

const prometheus::Histogram::BucketBoundaries& second_buckets();

// Everything, in Prometheus's text format.
std::string render();

}  // namespace laisee::metrics
