<?xml version="1.0"?>
<!DOCTYPE platform SYSTEM "https://simgrid.org/simgrid.dtd">
<!-- 64 nodes of 16 cores on a two-level fat tree of 100 Gbit/s links. A core is as fast as the one
     that runs the simulation. Within a node, each pair of ranks gets 5 GB/s. -->
<platform version="4.1">
  <zone id="world" routing="Full">
    <cluster id="cluster" prefix="node" suffix="" radical="0-63" core="16" speed="1Gf"
             topology="FAT_TREE" topo_parameters="2;8,8;1,8;1,1" bw="100Gbps" lat="0.5us"
             loopback_bw="5GBps" loopback_lat="0.2us"/>
  </zone>
</platform>
