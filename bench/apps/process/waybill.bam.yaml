# The same process with one BAM activity, which three ports feed: `--env bam`.
bam:
  activities:
    Order:
      items:
        { Number: text, Region: text, Customer: text, Received: milestone, Approved: milestone, Confirmed: milestone }
      keys: [Number]
      track:
        - receivePort: Orders
          id: OrderId
          begin: true
          set: { Number: OrderId, Region: /Order/Region, Customer: /Order/Customer, Received: now }
        - { receivePort: Approvals, id: OrderId, set: { Approved: now } }
        - { sendPort: Confirmations, id: OrderId, set: { Confirmed: now }, end: true }
