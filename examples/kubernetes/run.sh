#!/bin/sh
# Runs the Jobs of jobs.yaml in order, in kubectl's current namespace, and fails unless the gate passes.
set -eu
cd "$(dirname "$0")"

step() {
	kubectl apply -f jobs.yaml -l "step=$1" || exit
	# `kubectl wait` can't wait for either of two conditions.
	while :; do
		conditions=$(kubectl get "job/toolfault-$1" -o 'jsonpath={.status.conditions[?(@.status=="True")].type}') || exit
		case $conditions in *Complete* | *Failed*) break ;; esac
		sleep 5
	done
	kubectl logs -l "job-name=toolfault-$1" --tail=-1 || true
	case $conditions in *Failed*) return 1 ;; esac
}

kubectl delete job toolfault-plan toolfault-shards toolfault-gate --ignore-not-found --cascade=foreground
step plan
step shards || true # the gate reports a missing shard
step gate
