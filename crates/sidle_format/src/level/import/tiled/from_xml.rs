//! `.tmx`, `.tsx` and `.tx`, as elements.

use quick_xml::escape::unescape;
use quick_xml::events::{BytesStart, Event};
use quick_xml::{Reader, XmlVersion};

use super::element::{Attributes, Element, ElementFactory, ElementKind};
use crate::level::import::error_at;
use crate::{Diagnostic, Source};

struct Xml<'a> {
    reader: Reader<&'a [u8]>,
    source: &'a Source,
    factory: ElementFactory<'a>,
}

pub(super) fn read(factory: ElementFactory<'_>) -> Result<Option<Element<'_>>, Diagnostic> {
    let source = factory.source;
    let mut xml = Xml { reader: Reader::from_str(source.text()), source, factory };
    xml.reader.config_mut().expand_empty_elements = true;
    loop {
        match xml.next()? {
            (Event::Start(tag), written) => return xml.element(&tag, written, 0),
            (Event::Eof, _) => return Ok(None),
            _ => {}
        }
    }
}

impl<'a> Xml<'a> {
    /// The next event, and its text.
    fn next(&mut self) -> Result<(Event<'a>, &'a str), Diagnostic> {
        let start = self.reader.buffer_position() as usize;
        let event = self.reader.read_event().map_err(|cause| self.broken(cause))?;
        let written = self.source.text().get(start..self.reader.buffer_position() as usize);
        Ok((event, written.unwrap_or(&self.source.text()[..0])))
    }

    fn broken(&self, cause: quick_xml::Error) -> Diagnostic {
        let at = self.source.text().floor_char_boundary(self.reader.error_position() as usize);
        Diagnostic::at(self.source, at..at, format!("can't read this XML: {cause}"))
    }

    /// Reads up to the end of `tag`, and gives it unless it is of no kind that matters.
    fn element(
        &mut self,
        tag: &BytesStart,
        written: &'a str,
        depth: usize,
    ) -> Result<Option<Element<'a>>, Diagnostic> {
        let Some(kind) = ElementKind::named(tag.name().0) else {
            self.reader.read_to_end(tag.name()).map_err(|cause| self.broken(cause))?;
            return Ok(None);
        };
        let mut element = self.factory.element(kind, written, depth)?;
        element.attributes = self.attributes(written)?;
        // JSON has no wrappers, so what they hold is given to the element round them.
        let mut wrappers = 0_usize;
        loop {
            match self.next()? {
                (Event::Start(inner), written) => match (inner.name().0, kind) {
                    ("data" | "properties", _) => {
                        element.attributes.extend(self.attributes(written)?);
                        wrappers += 1;
                    }
                    ("tile", ElementKind::TileLayer | ElementKind::Chunk) => {
                        let attributes = self.attributes(written)?;
                        let gid = attributes.iter().find(|(name, _)| name == "gid");
                        element.text.to_mut().extend([gid.map_or("0", |(_, gid)| gid), ","]);
                        wrappers += 1;
                    }
                    _ => element.children.extend(self.element(&inner, written, depth + 1)?),
                },
                (Event::Text(text), _) if !text.trim_ascii().is_empty() => {
                    element.text += text.into_inner()
                }
                (Event::GeneralRef(_), written) => {
                    element.text += unescape(written).unwrap_or(written.into())
                }
                (Event::CData(text), _) => element.text += text.into_inner(),
                (Event::End(_), _) if wrappers == 0 => return Ok(Some(element)),
                (Event::End(_), _) => wrappers -= 1,
                (Event::Eof, _) => return Err(element.error("the file ends before this is closed")),
                _ => {}
            }
        }
    }

    /// Read from the source's own text, so that they borrow from it rather than from an event.
    fn attributes(&self, tag: &'a str) -> Result<Attributes<'a>, Diagnostic> {
        let inside = tag.trim_end_matches(['>', '/']);
        let name = inside.find(|c: char| c.is_ascii_whitespace()).unwrap_or(inside.len());
        let mut attributes = quick_xml::events::attributes::Attributes::new(inside, name);
        let read = attributes.with_checks(false).map(|attribute| {
            let attribute = attribute?;
            Ok((attribute.key.0.into(), attribute.normalized_value(XmlVersion::Implicit1_0)?))
        });
        read.collect::<quick_xml::Result<_>>()
            .map_err(|cause| error_at(tag, self.source, format!("can't read this XML: {cause}")))
    }
}
