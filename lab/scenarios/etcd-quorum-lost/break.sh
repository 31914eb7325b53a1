# shellcheck shell=bash
etcd_admin member add node2 --peer-urls=https://192.0.2.11:2380
await_log 'Failed to update lease|Error updating node status' 3
