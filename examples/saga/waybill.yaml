name: saga

messages:
  Trip: { schema: schemas/trip.json }
  Leg: { format: json }
  Booking: { schema: schemas/booking.json }
  Outcome: { format: json }

receivePorts:
  Trips:
    locations:
      TripsHttp:
        adapter: http
        route: /trips
        pipeline: [{ jsonDisassembler: { documents: [Trip] } }]

sendPorts:
  Bookings:
    adapter: http
    url: ${AGENT_URL:-http://127.0.0.1:8080}/bookings
    twoWay: true
  Cancellations:
    adapter: http
    url: ${AGENT_URL:-http://127.0.0.1:8080}/cancellations
  Outcomes: { adapter: file, folder: out/outcomes, fileName: "%MessageID%.json" }

orchestrations:
  BookTrip:
    file: book-trip.ts
